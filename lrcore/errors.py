"""What lrcore raises when the input is at fault. Each message names the cause and is fit to show to a user."""


class DataError(ValueError):
    """A file, table or saved model cannot be used."""


class SettingError(ValueError):
    """A setting is out of bounds, or two settings cannot work together."""

    def __init__(self, rule: str, setting: str = "") -> None:
        """The two are kept apart so that a page can call the setting by its label."""
        super().__init__(f"{setting} {rule}".strip())
        self.rule, self.setting = rule, setting


class PairingError(SettingError):
    """The optimizer cannot take an L1 penalty."""

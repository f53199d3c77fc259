"""What lrcore raises when the input is at fault. Each message names the cause and is fit to show to a user."""


class DataError(ValueError):
    """A file, table or saved model cannot be used."""


class SettingError(ValueError):
    """A setting is out of bounds, or two settings cannot work together."""

"""The logistic regression lab. Start it with `streamlit run app.py`."""

from pages.ui.sections import shell

shell.navigate()

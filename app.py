"""The logistic regression lab. Start it with `streamlit run app.py`."""

from pages.ui import shell

shell.navigate()

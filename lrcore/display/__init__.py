"""What people see and read: figures, the player, sentences and the report. It needs no Streamlit."""

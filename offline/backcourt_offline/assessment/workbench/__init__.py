"""Player and team assessment as a Streamlit app. `server` starts it, and `app` lists its pages."""

"""Where records come from: recorded files, growing exports and replays. See docs/inputs.md."""

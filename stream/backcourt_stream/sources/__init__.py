"""Where records come from: files, growing exports and replays. See docs/reference/inputs.md."""

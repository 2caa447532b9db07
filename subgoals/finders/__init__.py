"""Methods that find subgoals in episodes."""

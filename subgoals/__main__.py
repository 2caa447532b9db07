"""``python -m subgoals`` is the ``subgoals`` command."""

from subgoals.cli import main

if __name__ == "__main__":
    raise SystemExit(main())

"""``python -m camstudy``."""

from camstudy.study.cli import main

if __name__ == "__main__":
    main()

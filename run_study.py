"""The ``camstudy`` command, as a script."""

from camstudy.study.cli import main

if __name__ == "__main__":
    main()

import sys

from p2pgame.cli import main

if __name__ == "__main__":
    sys.exit(main())

"""The checks of `camstudy doctor`."""

"""The lab's hardware: window, keyboard and joystick."""

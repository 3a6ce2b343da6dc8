"""The data folder: its sessions, protocol versions and private links."""

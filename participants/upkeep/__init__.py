"""What is done to whole data folders: merging, backups and withdrawals."""

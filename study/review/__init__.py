"""What `check` looks for beyond mistakes: balance, confounds, giveaways and broken contracts."""

"""The Explorer's screens. They show the session and pass clicks on to it, and they compute no statistic."""

"""The Explorer's pages. They show the session and pass clicks on to it, and they compute nothing."""

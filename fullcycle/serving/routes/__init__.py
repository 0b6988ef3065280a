"""The routes of each protocol that the server speaks."""

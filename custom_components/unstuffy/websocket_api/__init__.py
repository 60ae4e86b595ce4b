"""The websocket commands of the cards and the dashboard strategy."""

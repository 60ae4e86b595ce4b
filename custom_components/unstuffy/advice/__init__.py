"""Options, commands and serializers of a room's advice."""

"""Running statements as one night's job would, and reading what they say of their work."""

import re


class Night:
    def __init__(self, firesteel):
        self.firesteel = firesteel
        self.said = []

    def run(self, *statements, arguments=()):
        """The sorted rows of each, from one new process. `said` gets what they reused, without the subjects."""
        result = self.firesteel.attempt("; SELECT '<end>'; ".join(statements), *arguments, silent=False)
        assert result.returncode == 0, result.stderr
        self.said = [line.split(": ", 1)[1] for line in result.stderr.splitlines() if re.match("Cache |Write ", line)]
        return [sorted(part.splitlines()) for part in result.stdout.split("<end>\n")]

"""The one exception that users need to catch."""


class PanelError(ValueError):
    """Input that cannot be used. The message names the cause, the units or periods, and the remedy."""

"""Ask Chips before acting, from blocking code, asyncio or Trio. Standard library only.

    from chips.client import Run, gate

    @gate
    def refund(order: str, usd: float) -> str: ...

    with Run("Settle a complaint"):
        refund("A-17", 25)  # Runs only after a yes.

The names here are public, and the modules beneath are not.
"""

TYPE_CHECKING = False
if TYPE_CHECKING:
    from chips.client.public import *  # noqa: F403
else:

    def __getattr__(name):
        """Every hook imports this package, so the public names load only when they are used."""
        if not (name[0].isupper() or name in ("gate", "__all__")):
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        from chips.client import public

        return getattr(public, name)

    def __dir__():
        return __getattr__("__all__")

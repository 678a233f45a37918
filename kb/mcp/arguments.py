"""The bounds and descriptions of arguments that several tools take."""

from typing import Annotated

from pydantic import Field

Limit = Annotated[int, Field(ge=1, le=15)]
Offset = Annotated[int, Field(ge=0, le=1_000_000)]
Until = Annotated[str | None, Field(description="Use history only up to this date, such as 2024-03-31.")]

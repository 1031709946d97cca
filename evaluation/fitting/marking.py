"""Writing a draft with its errors in brackets, then turning the brackets into labels."""

import re
from typing import Any


def marked(text: str, wrong: bool = True) -> str:
    return f"⟦{text}⟧" if wrong else text


def unmark(draft: str) -> dict[str, Any]:
    spans = [
        {"start": match.start() - 2 * number, "end": match.end() - 2 * number - 2}
        for number, match in enumerate(re.finditer("⟦[^⟧]*⟧", draft))
    ]
    return {"draft": re.sub("[⟦⟧]", "", draft), "spans": spans}

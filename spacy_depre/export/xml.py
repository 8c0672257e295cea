"""Text that XML can hold."""

PICTURED = "text with a control character, written with its picture, as in ␀"
# Unicode has a picture for each control character. XML parsers turn "\r" into "\n".
_PICTURES = {code: 0x2400 + code for code in range(32) if chr(code) not in "\t\n"}
_PICTURES |= dict.fromkeys([*range(0xD800, 0xE000), 0xFFFE, 0xFFFF], 0xFFFD)


def printable(text: str) -> str:
    """`text` with a visible stand-in, such as ␀, for each character that XML cannot hold."""
    return text.translate(_PICTURES)

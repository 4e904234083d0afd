"""How long a command takes that has next to nothing to do."""
from terms import Peer, Row

ROWS = [
    Row("start-up", "modelname parse x", [Peer("true", "/bin/true")], target=1 / 4, brief=True),
    Row("start-up-shuffle", "shuffle /dev/null", [Peer("true", "/bin/true")], brief=True),
    Row("start-up-deepmap", "deepmap cat /dev/null", [Peer("true", "/bin/true")], brief=True),
]

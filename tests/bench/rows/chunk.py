"""chunk's shards."""
import agreement
from terms import PEERS, Peer, Row

ROWS = [
    Row("chunk-lines", "mkdir OUT && chunk JOBS -l 100000 short.txt -o 'OUT/{n}'",
        [Peer("split", "mkdir OUT && split -da 5 -l 100000 short.txt OUT/")],
        source="short.txt", agree=agreement.same_shards(agreement.lines), target=1, jobs={1: None}),
    Row("chunk-synced", "mkdir OUT && chunk JOBS -l 100000 short.txt -o 'OUT/{n}'",
        [Peer("split, sync", "mkdir OUT && split -da 5 -l 100000 short.txt OUT/ && sync OUT/* OUT")],
        source="short.txt", agree=agreement.same_shards(agreement.lines), target=1),
    Row("chunk-csv", "chunk JOBS -l 100000 reviews.csv -o 'OUT/{n}.csv'",
        [Peer("qsv", "qsv split --quiet --size 100000 OUT reviews.csv", PEERS)],
        source="reviews.csv", agree=agreement.same_shards(agreement.rows), target=2, jobs={1: None}),
]

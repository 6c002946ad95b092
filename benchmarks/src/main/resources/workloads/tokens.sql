SELECT id, transform(sequence(1, 16 + CAST(pmod(xxhash64(id, -1), 497) AS INT)), i -> CAST(pmod(xxhash64(id, i), 50000) AS INT)) AS tokens
FROM ids

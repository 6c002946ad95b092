SELECT id, transform(sequence(0, 767), i -> CAST(xxhash64(id, i) / 9.223372036854775807E18 AS FLOAT)) AS emb
FROM ids

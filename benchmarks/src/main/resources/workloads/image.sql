SELECT CAST(pmod(xxhash64(id, 0), 1000) AS INT) AS label,
  aes_encrypt(repeat('x', 51172), '0123456789abcdef', 'GCM', 'DEFAULT', substr(unhex(md5(CAST(id AS STRING))), 1, 12)) AS image
FROM ids

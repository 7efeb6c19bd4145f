-- Stores how far the database has got. That database has passed its check, so any halt is over.
if not holds_lease() then return nil end

allow_writes()
redis.call('HSET', state, 'mark', ARGV[2])
return redis.call('HDEL', state, 'halt')

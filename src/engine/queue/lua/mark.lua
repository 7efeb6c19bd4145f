-- Stores how far the database has got. The holder's database has passed its check, so no halt stands.
if not holds_lease() then return nil end

allow_writes()
redis.call('HSET', state, 'mark', ARGV[2])
return redis.call('HDEL', state, 'halt')

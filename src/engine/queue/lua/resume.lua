-- For `headcount resume`, without the prelude. Replaces the mark, and tells the feed of the gap.
-- Returns 0 and does nothing if a daemon holds the lease, or has moved the mark since it was read.
local lease, state, changes, scratch = unpack(KEYS)
local old_mark, new_mark, gap = unpack(ARGV)

if redis.call('GET', lease) or redis.call('HGET', state, 'mark') ~= old_mark then return 0 end

redis.call('DEL', scratch) -- See allow_writes() in prelude.lua.
redis.call('XADD', changes, 'NOMKSTREAM', '*', 'json', gap)
redis.call('HSET', state, 'mark', new_mark)
redis.call('HDEL', state, 'halt')
return 1

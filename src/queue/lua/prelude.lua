-- Goes before each of the other scripts. All get the queue's keys, and the caller's token first.
-- Any other key that a script touches follows in KEYS, because some servers allow no others.
-- Messages and replies are opaque here, because Lua's JSON would not give them back as they were.
local lease, requests, in_flight, state, scratch, rejected, notices = unpack(KEYS, 1, 7)
local FIRST_OTHER_KEY = 8
local token = ARGV[1]

-- Only the holder of the lease changes anything. The others get nil.
local function holds_lease()
    return redis.call('GET', lease) == token
end

-- At maxmemory Redis refuses a script's first write if it adds data, and no later one. The queue
-- must still drain, so the first is one that adds nothing.
local function allow_writes()
    redis.call('DEL', scratch)
end

-- Whatever is in flight goes back to the front of the queue, in its old order.
local function put_back()
    local numbers = redis.call('HKEYS', in_flight)
    table.sort(numbers, function(a, b) return tonumber(a) > tonumber(b) end)
    for _, number in ipairs(numbers) do
        redis.call('RPUSH', requests, redis.call('HGET', in_flight, number))
    end
    redis.call('DEL', in_flight)
    return #numbers
end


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

-- The messages in flight, by their numbers. The hash has each under its number, and their "count".
-- Version 3 packed them into groups: "messages:g" has the numbers from g * GROUP on, and "open:g"
-- has a bit for each that is not answered.
local function open_messages()
    local GROUP = 48
    local messages = {}
    for _, field in ipairs(redis.call('HKEYS', in_flight)) do
        local group = tonumber(field:match('^open:(%d+)$'))
        if group then
            local open = tonumber(redis.call('HGET', in_flight, field))
            local packed = redis.call('HGET', in_flight, 'messages:' .. group)
            for i, message in ipairs(cmsgpack.unpack(packed)) do
                if math.floor(open / 2 ^ (i - 1)) % 2 == 1 then
                    messages[group * GROUP + i - 1] = message
                end
            end
        elseif tonumber(field) then
            messages[tonumber(field)] = redis.call('HGET', in_flight, field)
        end
    end
    return messages
end

-- Whatever is in flight goes back to the front of the queue, in its old order.
local function put_back()
    local messages, numbers = open_messages(), {}
    for number in pairs(messages) do numbers[#numbers + 1] = number end
    table.sort(numbers)
    for i = #numbers, 1, -1 do redis.call('RPUSH', requests, messages[numbers[i]]) end
    redis.call('DEL', in_flight)
    return #numbers
end


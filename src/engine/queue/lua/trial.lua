-- Runs every command of the other scripts on the scratch key, and leaves nothing behind. Returns
-- the first error, or nil.
local commands = {
    {'DEL'}, {'SET', '', 'PX', 1000}, {'GET'}, {'EXPIRE', 1}, {'PEXPIRE', 1000}, {'DEL'},
    {'LPUSH', ''}, {'RPUSH', ''}, {'LLEN'}, {'LRANGE', 0, 0}, {'LTRIM', 0, 0}, {'DEL'},
    {'HSET', 'a', 0}, {'HSETNX', 'a', 0}, {'HGET', 'a'}, {'HINCRBY', 'a', 1}, {'HKEYS'},
    {'HDEL', 'a'}, {'XADD', '*', 'a', 0}, {'XTRIM', 'MINID', 0},
}

local function failure_of(name, ...)
    local result = redis.pcall(name, ...)
    return type(result) == 'table' and result.err and name .. ': ' .. result.err
end

local scratch, failure = KEYS[1], failure_of('TIME')
for _, command in ipairs(commands) do
    failure = failure or failure_of(command[1], scratch, unpack(command, 2))
end
redis.pcall('DEL', scratch)
return failure

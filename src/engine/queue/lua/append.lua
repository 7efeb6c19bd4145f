-- Adds entries to the stream that is the other key, and trims it to `most` unless that is 0.
-- Returns their count, or an error's text: a stream that takes none must not stop the requests.
if not holds_lease() then return nil end
local stream, most = KEYS[FIRST_OTHER_KEY], ARGV[2]
local pcall, args = redis.pcall, ARGV

allow_writes()
for i = 3, #args do
    local result = pcall('XADD', stream, '*', 'json', args[i])
    if type(result) == 'table' then return result.err end
end
if most ~= '0' then pcall('XTRIM', stream, 'MAXLEN', most) end
return #args - 2

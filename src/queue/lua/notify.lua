-- Adds each argument after the token to the stream. Returns their count, or the text of an error:
-- a stream that takes no notices must not stop the requests.
if not holds_lease() then return nil end

allow_writes()
for i = 2, #ARGV do
    local result = redis.pcall('XADD', notices, '*', 'json', ARGV[i])
    if type(result) == 'table' then return result.err end
end
return #ARGV - 1

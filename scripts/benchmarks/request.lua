-- For wrk: requests one path, with a body if there is one. In the path, each request fills in:
--   {open}, {shared}, {task}  a random task that is open, private and shared with the reader, or either (4 to 1)
--   {word}                    a word that only one open tree of paperclip.sql holds
--   {page}                    in turn, each limit from 45 to 55 at each offset under 20, because Paperclip caches a list
local tasks, path, body
local headers, turn = wrk.headers, 0

function init(args)
  tasks, path, body = tonumber(args[1]), args[2], args[3] ~= "" and args[3] or nil
  headers["Content-Type"] = body and "application/json"
  math.randomseed(os.time())
end

-- Of every 500 tasks, the first ten are private and shared with the reader, and the next forty are open.
local function number(first, count)
  return math.random(0, tasks / 500 - 1) * 500 + first + math.random(count)
end

local fill = {
  open = function() return "BEN-" .. number(10, 40) end,
  shared = function() return "BEN-" .. number(0, 10) end,
  task = function() return "BEN-" .. number(0, 50) end,
  word = function() return string.format("%x", math.floor((number(10, 40) - 1) / 10) * 2654435761 % 2 ^ 28 + 2 ^ 28) end,
  page = function()
    turn = turn + 1
    return "limit=" .. 45 + turn % 11 .. "&offset=" .. turn % 20
  end,
}

function request()
  local filled = path:gsub("{(%a+)}", function(name) return fill[name]() end)
  return wrk.format(body and "POST" or "GET", filled, headers, body)
end

function done(summary, latency)
  for kind, count in pairs(summary.errors) do
    if count > 0 then
      return print("failed " .. count .. " times: " .. kind)
    end
  end
  print(string.format("%.1f %.2f %.2f %.1f", summary.requests / summary.duration * 1e6, latency:percentile(50) / 1000,
    latency:percentile(99) / 1000, summary.bytes / summary.requests / 1000))
end

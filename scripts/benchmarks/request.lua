-- For wrk: requests one path, filling in random tasks as grow.sql numbers them, and prints a table row.
local tasks, path, method, body
local threads = {}

function setup(thread)
  table.insert(threads, thread)
end

function init(args)
  label, tasks, path, method, body = args[1], tonumber(args[2]), args[3], args[4], args[5]
end

-- Of every 500 tasks, the first ten are private and shared with the reader, and the next forty are open.
local function task(first, count)
  return "BEN-" .. (math.random(0, tasks / 500 - 1) * 500 + first + math.random(count))
end

function request()
  local filled = path:gsub("{open}", task(10, 40)):gsub("{shared}", task(0, 10))
  return wrk.format(method, filled, nil, body)
end

function done(summary, latency)
  local failed = 0
  for _, count in pairs(summary.errors) do
    failed = failed + count
  end
  io.write(string.format("| %s%s | %.2f | %.2f | %.0f |\n", threads[1]:get("label"),
    failed > 0 and " (" .. failed .. " FAILED)" or "", latency:percentile(50) / 1000, latency:percentile(99) / 1000,
    summary.requests / summary.duration * 1e6))
end

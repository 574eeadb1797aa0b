---@meta nearfield.native.run

--- Workers, programs, files and SQLite. A failure of the system returns nil and a message.
---@class nearfield.native.run
local run = {}

--- A file, pipe, queue or timer. Programs do not inherit it.
---@class nearfield.Descriptor
---@field close fun(self: nearfield.Descriptor)

---@class nearfield.Database
---@field close fun(self: nearfield.Database)

---@alias nearfield.Ending "exit"|"signal"|"timeout"|"stopped"|"refused"|"broken"

--- Calls `body` in a forked worker, under a keeper that kills all that it started when it ends, when its
--- timer runs out, or when this process dies. The line carries what the worker writes to it, then
--- "!MESSAGE" if `body` raised an error, then "=ENDING CODE".
---@param body fun(line: nearfield.Descriptor, timer: nearfield.Descriptor)
---@param grace number seconds from TERM to KILL when the timer runs out
---@param unshared? nearfield.Descriptor closed in the fork
---@return integer? keeper
---@return any line or a message
function run.start_worker(body, grace, unshared) end

---@param keeper integer
function run.stop_worker(keeper) end

--- Waits for a keeper to end.
---@param keeper integer
function run.reap_worker(keeper) end

--- Starts a timer, or stops it for 0 seconds.
---@param timer nearfield.Descriptor
---@param seconds number
---@return boolean was_running
function run.set_timer(timer, seconds) end

--- Runs a program to its end. It takes over signals and kills every child, so only workers and jobs call it.
---@param words string[]
---@param folder string
---@param stdout string a path
---@param stderr string a path
---@param timeout number 0 for none
---@param grace number
---@return nearfield.Ending
---@return integer code an exit status, a signal or an errno
function run.execute(words, folder, stdout, stderr, timeout, grace) end

--- The system's words for a signal, or else for an errno.
---@param ending string
---@param code integer
---@return string
function run.explain(ending, code) end

---@param name string of the environment
---@param value string
---@return true?, string?
function run.set_variable(name, value) end

--- Whether TERM has come since `execute` was first called.
---@return boolean
function run.is_stopped() end

--- Writes out the buffer of every open Lua file.
---@return true?, string?
function run.flush_all() end

---@return number seconds since 1970
function run.now() end

---@return string
function run.host_name() end

---@param path string
---@param mode "read"|"append"|"new" the last fails if the file exists
---@return nearfield.Descriptor?, string?
function run.open(path, mode) end

--- A file with no name, in memory.
---@return nearfield.Descriptor?, string?
function run.open_memory() end

---@param file nearfield.Descriptor
---@param bytes string
---@return true?, string?
function run.write(file, bytes) end

--- The bytes from `offset` to the end.
---@param file nearfield.Descriptor
---@param offset integer
---@return string?, string?
function run.read(file, offset) end

---@param file nearfield.Descriptor
---@return true?, string?
function run.sync(file) end

--- Takes or frees the lock on one byte. False means that another holds it.
---@param file nearfield.Descriptor
---@param byte integer
---@param hold boolean
---@return boolean?, string?
function run.lock(file, byte, hold) end

---@param file nearfield.Descriptor
---@param byte integer
---@return boolean
function run.is_locked(file, byte) end

--- A queue of messages, each of which reaches one of the processes that read its front.
---@return nearfield.Descriptor? back
---@return any front or a message
function run.open_queue() end

--- Ends the queue for every process that shares it.
---@param back nearfield.Descriptor
function run.close_queue(back) end

--- Queues at most 65536 bytes. False means that the queue is full.
---@param back nearfield.Descriptor
---@param message string
---@return boolean?, string?
function run.send(back, message) end

--- Waits for the next message of a queue, or bytes of a line. Nil is the end.
---@param source nearfield.Descriptor
---@return string?
function run.receive(source) end

--- Waits until a source can be read, a signal comes or the time is up.
---@param sources nearfield.Descriptor[]
---@param seconds number
---@return table<integer, true> ready by position
function run.wait(sources, seconds) end

--- The full path, without links.
---@param path string
---@return string?, string?
function run.resolve(path) end

--- Whether the disk that holds a path has no room.
---@param path string
---@return boolean
function run.is_full(path) end

---@param value string|nearfield.Array
---@return string digits 32, hexadecimal
function run.digest(value) end

---@param path string
---@param most? integer bytes to take
---@return string?, string?
function run.digest_file(path, most) end

--- Opens a file that exists, for writing if it allows that.
---@param path string
---@return nearfield.Database?, string?
function run.open_database(path) end

--- Runs one statement, and returns its rows as records.
---@param database nearfield.Database
---@param statement string
---@param ... string|number|nil values for its parameters
---@return table[]? rows
---@return string? message
---@return boolean? is_busy whether another connection was in the way
function run.query(database, statement, ...) end

return run

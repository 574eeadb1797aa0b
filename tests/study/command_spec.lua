local harness = require "study.harness"
local nf = require "nearfield"
local support = require "support"

local function sweep(folder, over, command)
  return nf.sweep { over = over, run = nf.command(command), study = folder:file("s.study"), jobs = 4 }
end

local function run_file(folder, id, name)
  return folder:read(("s.study.runs/%d/%s"):format(id, name))
end

describe("nf.command", function()
  it("passes each value exactly, as one argument, in a template and in the environment", function()
    local folder <close> = support.folder()
    local texts = { "two words", [["it's"]], "$(touch made) `id`", "{x} {{x}} %d %1", "", "a\nb", "-n", "é;--" }
    local runs = sweep(folder, { s = texts, x = 0.1 + 0.2 }, {
      "sh", "-c", 'printf "%s|" $# "$@" "${S}"', "sh", "{s}", "--x={x}", "{{x}}", "{x:%.2f}",
      env = { S = "{s}" }, templates = { ["in.json"] = { text = '{"x":{x}} {s}' } }, output = false,
    })
    assert.same(texts, runs:column("s"))
    for i, text in ipairs(texts) do
      assert.equal(("4|%s|--x=0.30000000000000004|{x}|0.30|%s|"):format(text, text), run_file(folder, i, "stdout.log"))
      assert.equal('{"x":0.30000000000000004} ' .. text, run_file(folder, i, "in.json"))
    end
    assert.same(texts, nf.study(folder:file("s.study")):runs():column("s"))
  end)

  it("refuses text that a shell would run", function()
    local folder <close> = support.folder()
    for _, command in ipairs {
      { "sh", "-c", "echo {s}" }, { "env", "bash", "-e", "-o", "pipefail", "-c", "echo {s}" },
      { "lua5.4", "-e", "print('{s}')" }, { "sh", "job", templates = { job = { text = "echo {s}" } } },
    } do
      support.fails(function() sweep(folder, { s = "a; b" }, command) end, "would read", "as code")
    end
  end)

  it("tells apart the ways to fail, and invents no value", function()
    local folder <close> = support.folder()
    local program = harness.script(folder, "sim", [[
      case $1 in
      1) echo 5; echo "bad mesh" >&2; exit 2 ;;
      2) ;;
      3) echo " " >out ;;
      4) echo -nan >out ;;
      5) echo 5 >out; kill -KILL $$ ;;
      6) echo "done in 5 s" >out ;;
      7) printf 'step 1\r\n 1.5D+01\r\n\r\n' >out ;;
      esac]])
    local runs = sweep(folder, { x = nf.integers(1, 7) }, { program, "{x}", output = "out" })
    assert.same({ "failed", "missing", "empty", "nan", "signal", "invalid", "ok" }, runs:column("status"))
    assert.equal("exit status 2: bad mesh", runs[1].reason)
    assert.same({ 15 }, harness.list(runs:complete("value"), "value"))
  end)

  it("copes with a program that ignores TERM, reads its input, floods its errors or leaves children", function()
    local folder <close> = support.folder()
    local program = harness.script(folder, "sim", [[
      case $1 in
      stubborn) trap '' TERM; sleep 100 & echo $! >>"$HERE/ids"; echo $$ >>"$HERE/ids"; wait ;;
      reads) cat ;;
      floods) head -c 5000000 /dev/zero >&2 ;;
      leaves) setsid sleep 100 & echo $! >>"$HERE/ids" ;;
      esac
      echo 1]])
    local runs = sweep(folder, { way = { "reads", "floods", "leaves" } }, { program, "{way}" })
    assert.same({ "ok", "ok", "ok" }, runs:column("status"))
    assert.equal(5000000, #run_file(folder, 2, "stderr.log"))
    runs = sweep(folder, { way = "stubborn" }, { program, "{way}", timeout = 1, grace = 0.05 })
    assert.equal("timeout", runs[1].status)
    assert.equal(3, #harness.lines(folder, "ids"))
    for _, id in ipairs(harness.lines(folder, "ids")) do assert.is_false(harness.is_alive(id)) end
  end)

  it("gives a parser the text and the values", function()
    local folder <close> = support.folder()
    local runs = sweep(folder, { x = { 1.5, 2, 3 } }, {
      "echo", "E = {x} eV",
      parse = function(text, p) return assert(p.x < 3, "too high") and text:match("E = (%d%.%d)") end,
    })
    assert.same({ "ok", "missing", "invalid" }, runs:column("status"))
    assert.equal(1.5, runs[1].value)
  end)

  it("finds the user's files from a run's folder, and stores runs when no study is named", function()
    local folder <close> = support.folder()
    folder:write("sim.sh", 'echo start >>"$2"; cat "${1#*=}" deck.in')
    folder:write("data", "4")
    folder:write("deck.in", "{x}")
    local code = [[print(nf.sweep { over = { x = 2 },
      run = nf.command { "sh", "sim.sh", "--data=data", "{here}/starts", templates = { "deck.in" } } }[1].value)]]
    for _ = 1, 2 do
      local printed, notes = harness.run(folder, code)
      assert.equal("42\n", printed)
      assert.is_true(folder:exists(notes:match("stored in (sh%-%x+%.study)")))
    end
    assert.equal(1, #harness.lines(folder, "starts"))
  end)

  it("names what is wrong with it before anything runs", function()
    local folder <close> = support.folder()
    for message, command in pairs {
      ["no such program"] = { "./absent" },
      ["not executable"] = { folder:write("plain", "") },
      ["a word of its own"] = { "echo {{x}} now" },
      ['did you mean "theta"'] = { "echo", "{thta}" },
      ["cannot name an input file"] = { "echo", templates = { ["../in"] = { text = "" } } },
      ["cannot read"] = { "echo", templates = { folder:file("absent") } },
      ["name a program"] = {},
    } do
      support.fails(function() sweep(folder, { theta = 1 }, command) end, "nf.command", message)
    end
    assert.is_false(folder:exists("s.study"))
  end)
end)

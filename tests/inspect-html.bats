#!/usr/bin/env bats
# The HTML report, in headless Chromium.

load helpers/common
load helpers/inspect

setup() {
    require_command chromium
    enter_sandbox
}

# browse <<<SCRIPT: runs it after the page's own. $output has the lines that it gives to say().
browse() {
    {
        cat report.html
        cat <<'END'
<pre id="said"></pre><script>
const say = (...words) => byId("said").append(`\nsaid ${words.join(" ")}\n`);
const all = (selector) => [...document.querySelectorAll(selector)];
const names = () => all("#rows td:first-child").map((cell) => cell.textContent);
const search = (text) => { byId("search").value = text; byId("search").oninput(); };
END
        cat
        echo '</script>'
    } >driven.html
    succeeds chromium --headless --no-sandbox --disable-gpu --disable-background-networking \
        --user-data-dir="$PWD/profile" --dump-dom "file://$PWD/driven.html"
    run sed -n 's/&lt;/</g; s/&gt;/>/g; s/^said //p' <<<"$output"
}

@test "the table sorts and searches, and a line is linked through every stage" {
    require_command nvdisasm
    compile lines "$FIXTURES/kernels.cu" -lineinfo
    succeeds gpu-inspect report --html -o report.html lines.gpu
    run ! grep -E '(src|href)=' report.html
    browse <<'END'
all("th button").find((button) => button.textContent === "Stack").click();
say(names()[0]);
search("SCALE int sm_90");
say(names());
search("damp");
all("#rows tr")[0].click();
onhashchange();
say(byId("signature").textContent, all("figure path").length, "plots");
all("#ptx div").find((line) => line.textContent.includes("bar.sync")).click();
all(".code").forEach((pane) => say(pane.id, pane.querySelector(".linked").textContent.trim()));
END
    assert_line --index 0 histogram
    assert_line --index 1 'ops::scale<int>'
    assert_line --index 2 'damp(float*) 3 plots'
    assert_line --index 3 'source __syncthreads();'
    assert_line --index 4 --regexp '^optimized .*barrier'
    assert_line --index 5 --regexp '^ptx bar.sync'
    assert_line --index 6 --regexp '^sass .* BAR.SYNC'
}

@test "names and source text that look like markup stay text" {
    markup='</script><img src=x onerror=document.title=1><!--<script>'
    printf '__global__ void k(int *p) { *p = 1; } // %s \xff\n' "$markup" >k.cu
    compile k k.cu -lineinfo
    # Only IR can give a kernel such a name.
    mkdir -p odd.gpu/sm_90
    printf 'define ptx_kernel void @"%s"() { ret void }' "$markup" |
        llvm-as-22 -o 'odd.gpu/sm_90/<img src=x>.ll.optimized.bc'
    succeeds gpu-inspect report --html -o report.html k.gpu odd.gpu
    browse <<'END'
say(names()[0]);
say(all("#optimized div")[0].textContent);
showKernel(new URLSearchParams("kernel=1"));
say(all("#source div")[0].textContent);
say(all("img").length, "images in", document.title);
END
    assert_line --index 0 "$markup"
    assert_line --index 1 --partial "$markup"
    assert_line --index 2 --partial "$markup"
    assert_line --index 3 "0 images in GPU kernels"
}

@test "with 10,000 kernels the page draws few rows, and reaches every kernel" {
    many_kernels many.gpu 100
    succeeds gpu-inspect report --html -o report.html many.gpu
    browse <<'END'
say(names().length, "rows");
byId("next").click();
say(byId("count").textContent.replace(/\D+/g, " "));
search("fill<99> part100.");
say(names());
all("#rows tr")[0].click();
onhashchange();
say(byId("note").textContent);
END
    assert_line --index 0 "200 rows"
    assert_line --index 1 "201 400 10000"
    assert_line --index 2 "fill<99>"
    assert_line --index 3 --partial "--listings"
}

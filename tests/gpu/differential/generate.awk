# Usage: awk -v seed=SEED -v count=COUNT -f generate.awk
# Prints a CUDA source with COUNT random kernels, each with its own types, functions and variables.
# The results depend on no unspecified order, and use only the undefined behaviour that
# docs/device-semantics.md defines. -DONLY_FUNCTIONS and -DONLY_KERNELS split it in two for -rdc.

# Park and Miller's generator, so that every awk gives the same source.
function draw(limit) {
    state = state * 48271 % 2147483647
    return state % limit
}

function choose(alternatives,    parts) {
    return parts[1 + draw(split(alternatives, parts, "`"))]
}

function replace_first(text, token, replacement,    offset) {
    offset = index(text, token)
    return substr(text, 1, offset - 1) replacement substr(text, offset + length(token))
}

# Replaces $E with an expression, $V with a variable, $N with 1 to 31, $C with a constant and $S
# with a statement. $T is one of the kernel's types, and $K its index.
function expand(text, depth) {
    gsub(/\$T/, "T" kernel "_" draw(TYPE_COUNT), text)
    gsub(/\$K/, kernel, text)
    while (index(text, "$E")) text = replace_first(text, "$E", make_expression(depth))
    while (index(text, "$S")) text = replace_first(text, "$S", make_statement(depth))
    while (index(text, "$V")) text = replace_first(text, "$V", choose("a`b`c"))
    while (index(text, "$N")) text = replace_first(text, "$N", 1 + draw(31))
    while (index(text, "$C")) text = replace_first(text, "$C", choose(CONSTANTS))
    return text
}

function make_expression(depth) {
    return expand(depth <= 0 ? choose("$V`$V`$V`t`$C`u32(w >> $N)") : "u32(" choose(EXPRESSIONS) ")",
                  depth - 1)
}

function make_statement(depth) {
    return expand(choose(depth > 1 && draw(4) == 0 ? CONTROL_FLOW : STATEMENTS), depth - 1)
}

# Adds a member to `fields`, and to `setters` and `getters` the code that writes and hashes it.
function add_member(type_index, member_index, is_union,    name, kind, type, length_, access) {
    name = "m" member_index
    kind = draw(10)
    type = choose("char`unsigned char`short`int`unsigned`long long`float`double`bool`char`int")
    if (kind == 0) {
        member = "unsigned " name " : " (1 + draw(31)) ";"
    } else if (kind <= 3 && type_index > 0 && is_trivial[length_ = draw(type_index)]) {
        member = "T" kernel "_" length_ " " name ";"
        setter = "set(v." name ", x = next(x));"
        getter = "h = mix(h, get(v." name "));"
        return
    } else if (kind <= 6) {
        length_ = 1 + draw(is_union ? 9 : 4)
        member = type " " name "[" length_ "];"
        access = "for (auto &e : v." name ") "
        setter = access "e = " type_cast(type) ";"
        getter = access "h = mix(h, u64((long long)e));"
        return
    } else {
        member = (kind == 7 ? "alignas(" choose("8`16`32") ") " : "") type " " name ";"
    }
    setter = "v." name " = " type_cast(kind ? type : "unsigned") ";"
    getter = "h = mix(h, u64((long long)v." name "));"
}

function type_cast(type) {
    return type == "bool" ? "(x = next(x)) >> 31" : "(" type ")int(x = next(x))"
}

function print_type(type_index,    name, is_union, base, total, active, i, members, sets, gets) {
    name = "T" kernel "_" type_index
    is_union = type_index > 0 && draw(2)
    base = is_union ? "" : choose("```Empty`Tracked`SelfPointer")
    is_trivial[type_index] = base == "" || base == "Empty"
    total = 2 + draw(3)
    active = draw(total)
    for (i = 0; i < total; i++) {
        add_member(type_index, i, is_union)
        members = members " " member
        if (!is_union || i == active) {
            sets = sets " " setter
            gets = gets " " getter
        }
    }
    print (is_union ? "union " : "struct ") name (base ? " : " base : "") " {" members " };"
    print "inline __device__ void set(" name " &v, u32 x) {" sets " }"
    print "inline __device__ u32 get(const " name " &v) { u32 h = " \
        (is_trivial[type_index] ? 0 : "v.check()") ";" gets " return h; }"
    print "FUNCTION(" choose("__noinline__`") " " name " make_" name "(u32 x), " \
        "{ " name " v; set(v, x); return v; })"
    print "FUNCTION(" choose("__noinline__`") " " name " pass_" name "(" choose("char`bool`u64") " p, " \
        name " v, short q), { if ((p + q) % 3 == 0) set(v, get(v)); return v; })"
    layouts = layouts "sizeof(" name "), alignof(" name "), "
}

function print_kernel(    i, total) {
    layouts = ""
    for (i = 0; i < TYPE_COUNT; i++) print_type(i)
    print "#ifndef ONLY_FUNCTIONS"
    print "__device__ u32 layout" kernel "[] = {" layouts "};"
    print expand(choose("static`static const`") " " choose("__device__`__constant__") \
        " u32 table$K[4] = {$C, $C, $N, $C};", 0)
    print expand("struct Left$K : Node { __device__ u32 visit(u32 a) override { return a * $N + key; } };", 0)
    print expand("struct Right$K : Empty, Node { __device__ u32 visit(u32 a) override { return (a ^ key) >> $N; } };", 0)
    print "KERNEL(k" seed "_" kernel ") {\n    BEGIN"
    total = 4 + draw(5)
    for (i = 0; i < total; i++)
        print "    " (draw(4) ? make_statement(3) : expand(choose(COLLECTIVES), 1))
    print "    END\n}\n#endif"
}

BEGIN {
    TYPE_COUNT = 3
    CONSTANTS = "0u`1u`3u`255u`256u`65535u`0x7fffffffu`0x80000000u`0xffffffffu`0x9e3779b9u`1000u"
    EXPRESSIONS = "$E + $E`$E - $E`$E * $E`$E & $E`$E | $E`$E ^ $E`~$E`$E << $N`$E >> $N`" \
        "int($E) >> $N`hide($E << (in[t + $N] & 63))`hide($E >> (in[t + $N] & 63))`" \
        "hide(int($E) >> (in[t + $N] & 63))`hide(w << (in[t + $N] & 127) >> $N)`$E / ($E | 1)`$E % ($E | 1)`int($E) / (1 + $N)`int($E) % (1 + $N)`" \
        "$E < $E ? $E : $E`int($E) < int($E) ? $E : $E`(signed char)$E`short($E)`(unsigned short)$E`" \
        "min(int($E), int($E))`max($E, $E)`__popc($E)`__clz($E)`__ffs($E)`__brev($E)`__umulhi($E, $E)`" \
        "__mulhi($E, $E)`__byte_perm($E, $E, $E)`__byte_perm($E, $E, 0x6240)`__funnelshift_l($E, $E, $E)`" \
        "__funnelshift_rc($E, $E, $E)`__sad($E, $E, $E)`__vadd4($E, $E)`__vmaxs2($E, $E)`" \
        "__dp4a($E, $E, $E)`(long long)__mul24($E, in[t + $N]) >> $N`u64($E) * $E >> $N`" \
        "(long long)int($E) * int($E) >> $N`(u128(w) * $E + $E) >> ($N + 40)`w < 32 ? $E << w : 0`" \
        "w % (u64($E) + 1)`hash_signed(t + $N, in[t] & 1023)`table$K[$E & 3]`table$K[2]`in[$E & 255]`" \
        "__float_as_uint(to_float($E) * to_float($E) + to_float($E))`" \
        "__float_as_uint(to_float($E) / (fabsf(to_float($E)) + 1))`" \
        "__float_as_uint(sqrtf(fabsf(to_float($E))))`int(to_float($E) * 1e6f)`unsigned(to_float($E))`" \
        "__double2loint(double(int($E)) / 7 - to_float($E))`to_float($E) < to_float($E)`" \
        "__float2int_rn(fminf(to_float($E), to_float($E)))`flags[$E & 255] ? $E : $E"
    STATEMENTS = "$V = $E;`$V += $E;`$V ^= $E;`w = w * $E + $E;`w ^= u64($E) << $N;`" \
        "$V += get(make_$T($E));`$V ^= get(pass_$T($E, make_$T($E), $E));`" \
        "{ $T v = make_$T($E); v = pass_$T($E, v, $E); $V += get(v); }`" \
        "{ $T (*f)(u32) = $E & 1 ? make_$T : make_other<$T>; $V += get(f($E)); }`" \
        "{ $T v = make_$T($E); auto f = [v, b](u32 x) { return get(v) + b * x; }; $V += apply(f, $E); }`" \
        "{ u32 x = $E; [&] { a += x; c ^= $E; }(); }`" \
        "{ Left$K l; Right$K r; l.key = $E; r.key = $E; Node *n = $E & 1 ? (Node *)&l : &r; $V += n->visit($E); }`" \
        "{ u32 n = 0; consume(Owner(&n), $E); $V += n; }`" \
        "{ u32 v[6]; for (int i = 0; i < 6; i++) v[i] = $E + i; v[$E % 6] ^= $E; $V += v[$E % 6]; }`" \
        "{ u32 v[4] = {$E, $E}; for (int i = 1; i < 4; i++) for (int j = 0; j < i; j++) v[i] += v[j] * $N; $V ^= v[3]; }`" \
        "atomicAdd(&totals[$E & 3], $E);`atomicMax_block(&totals[4 + blockIdx.x], $E);`" \
        "atomicMin((int *)&totals[6], int($E));`atomicXor(&totals[7], $E);"
    CONTROL_FLOW = "if ($E & 1) { $S } else { $S }`if ($E < $E) { $S $S }`" \
        "for (u32 i = 0, n = $E & 7; i < n; i++) { $S a += i; }`for (int i = 0; i < 3; i++) { $S b ^= i; }`" \
        "for (int i = t; i < 200; i += 64) { c += in[i]; if ($E % 5 == 0) break; $S }`" \
        "switch ($E & 3) { case 0: { $S } case 1: { $S } break; default: { $S } }"
    # Never in a loop or a branch: nvcc hoists asm that reads the carry flag out of a loop.
    COLLECTIVES = "$V += __shfl_xor_sync(~0u, $E, $N);`$V ^= __shfl_down_sync(~0u, $E, $N, 16);`" \
        "w += __shfl_sync(~0u, w, $E);`$V += __ballot_sync(~0u, $E & 1);`$V += __any_sync(~0u, $E < $E);`" \
        "$V += __match_any_sync(~0u, $E & 3);`$V += __syncthreads_count($E & 2);`$V += scan_block(tile, $E);`" \
        "{ u32 x = $E, y = $E; $V += add_with_carry(x, y) + 2 * add_with_carry(y, y); }`" \
        "$V += exchange(tile, $E, $N);`$V += exchange(scratch + blockIdx.x * 64, $E, $N);`" \
        "{ u32 x = $E; scratch[t] = x; __syncthreads(); a += scratch[t ^ $N]; __syncthreads(); scratch[t] = a; __syncthreads(); }"
    state = seed % 2147483646 + 1
    for (kernel = 0; kernel < 8; kernel++) draw(1)
    print "// launch: grid=2 block=64 u32[256]~ u8[256]<3 u32[128]=0 u32[8]=0 u64[128]=0"
    print "#include \"support.h\""
    for (kernel = 0; kernel < count; kernel++) print_kernel()
}

#include "recipes/recipe.h"

#include "support/fail.h"

typedef struct {
    const char *name;
    const char *word; // its one value; NULL if it takes a number
    long least, most;
    const char *ptxas_option; // that takes the value, if ptxas is what it reaches
    const char *help;
} KnobFacts;

static const KnobFacts knobs[KNOB_COUNT] = {
    [KNOB_UNROLL] = {"unroll", NULL, 0, 64, NULL,
                     "unroll innermost loops so often; 0 leaves it to ptxas"},
    [KNOB_FULL_UNROLL] = {"full-unroll", "on", .help = "unroll loops of a known length entirely"},
    [KNOB_BATCH] = {"batch", NULL, 1, 16, NULL, "issue the loads of so many iterations together"},
    [KNOB_VECTORIZE] = {"vectorize", "off", .help = "test no alignment to make accesses wide"},
    [KNOB_HOIST] = {"hoist", "on", .help = "move arithmetic out of crowded and strided loops too"},
    [KNOB_INLINE] = {"inline", NULL, 0, 10000000, NULL,
                     "the largest cost of a call that is inlined; usually 55000"},
    [KNOB_REGISTERS] = {"registers", NULL, 24, 255, NULL, "the most registers for a thread"},
    [KNOB_REGISTER_USAGE] = {"register-usage", NULL, 0, 10, "--register-usage-level",
                             "how freely ptxas spends registers; usually 5"},
    [KNOB_PTXAS_LEVEL] = {"ptxas-level", NULL, 1, 3, "--opt-level", "ptxas's optimisation level"},
    [KNOB_LOAD_CACHE] = {"load-cache", "cg", 0, 0, "--def-load-cache", "keep loads out of L1"},
    [KNOB_FRONTEND] = {"frontend", "nvcc", .help = "take the kernel's PTX from nvcc"},
    [KNOB_BACKEND] = {"backend", "nvvm", .help = "take it from libNVVM; sm_100 and later"},
};

const char *const standard_recipes[] = {
    "frontend=nvcc",
    "backend=nvvm",
    "unroll=0",
    "unroll=1",
    "unroll=2",
    "unroll=4",
    "unroll=8",
    "unroll=16",
    "full-unroll=on",
    "batch=1",
    "batch=2",
    "batch=8",
    "vectorize=off",
    "hoist=on",
    "inline=500",
    "inline=1000000",
    "registers=32",
    "registers=40",
    "registers=64",
    "registers=128",
    "register-usage=0",
    "register-usage=10",
    "load-cache=cg",
    "unroll=8 registers=64",
    "batch=8 registers=64",
    NULL,
};

static Knob find_knob(const char *name) {
    Knob knob = 0;
    while (knob < KNOB_COUNT && !g_str_equal(knobs[knob].name, name))
        knob++;
    return knob;
}

bool is_knob(const char *name) {
    return find_knob(name) < KNOB_COUNT;
}

static char *allowed_values(const KnobFacts *facts) {
    return facts->word ? g_strdup(facts->word)
                       : g_strdup_printf("%ld..%ld", facts->least, facts->most);
}

static void add_setting(Recipe *recipe, const char *setting, const char *origin) {
    g_auto(GStrv) sides = g_strsplit(setting, "=", 2);
    const Knob knob = find_knob(sides[0]);
    if (knob == KNOB_COUNT || !sides[1])
        fail("%s: '%s' is no part of a recipe; 'gpu-tune --help' lists them", origin, setting);
    const KnobFacts *facts = &knobs[knob];
    const long number = facts->word ? 0 : whole_number(sides[1]);
    if (facts->word ? !g_str_equal(sides[1], facts->word)
                    : number < facts->least || number > facts->most)
        fail("%s: %s takes %s, not '%s'", origin, facts->name, allowed_values(facts), sides[1]);
    recipe->has[knob] = true;
    recipe->value[knob] = (unsigned)number;
}

Recipe recipe_parse(const char *text, const char *origin) {
    Recipe recipe = {0};
    g_auto(GStrv) settings = g_strsplit_set(text, " \t", -1);
    for (char **setting = settings; *setting; setting++)
        if (**setting && !g_str_equal(*setting, "default"))
            add_setting(&recipe, *setting, origin);
    return recipe;
}

static void add_assignment(Words *words, const char *name, const Recipe *recipe, Knob knob) {
    if (knobs[knob].word)
        words_addf(words, "%s=%s", name, knobs[knob].word);
    else
        words_addf(words, "%s=%u", name, recipe->value[knob]);
}

char *recipe_text(const Recipe *recipe) {
    g_autoptr(GPtrArray) settings = words_new();
    for (Knob knob = 0; knob < KNOB_COUNT; knob++)
        if (recipe->has[knob])
            add_assignment(settings, knobs[knob].name, recipe, knob);
    return settings->len ? g_strjoinv(" ", (char **)settings->pdata) : g_strdup("default");
}

Words *recipe_ptxas_flags(const Recipe *recipe) {
    Words *flags = words_new();
    for (Knob knob = 0; knob < KNOB_COUNT; knob++)
        if (recipe->has[knob] && knobs[knob].ptxas_option)
            add_assignment(flags, knobs[knob].ptxas_option, recipe, knob);
    return flags;
}

char *describe_knobs(void) {
    GString *text = g_string_new(NULL);
    for (const KnobFacts *facts = knobs; facts < knobs + KNOB_COUNT; facts++)
        g_string_append_printf(text, "  %-23s %s\n",
                               g_strconcat(facts->name, "=", allowed_values(facts), NULL),
                               facts->help);
    return g_string_free(text, FALSE);
}

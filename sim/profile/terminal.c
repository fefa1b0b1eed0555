#include "sim/profile/terminal.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

#include "isa/bits.h"
#include "sim/profile/advice.h"
#include "sim/profile/facts.h"

enum { BAR_WIDTH = 5, FIGURES_WIDTH = 26, CODE_COLUMN = 34, NAME_WIDTH = 60, LONG_LISTING = 40, MAX_REASONS = 3 };

static const double WARM = 0.01;       /* the share of the time from which a line is always shown */
static const double HOT = 0.03;        /* and from which its stall reasons are */
static const double MAIN_REASON = 0.1; /* of the line's own time */

struct listing {
    FILE *stream;
    const struct kernel_profile *kernel;
    bool with_ptx;
};

/* Characters of three bytes or more may be two columns wide, and are counted so. */
static size_t bytes_that_fit(const char *text, size_t columns)
{
    size_t at = 0;
    for (size_t used = 0; text[at]; at++) {
        uint8_t byte = (uint8_t)text[at];
        used += byte >= 0xe0 ? 2 : byte < 0x80 || byte >= 0xc0;
        if (used > columns)
            break;
    }
    return at;
}

static void print_cut(FILE *stream, const char *text, size_t columns)
{
    if (text[bytes_that_fit(text, columns)])
        fprintf(stream, "%.*s...\n", (int)bytes_that_fit(text, columns - strlen("...")), text);
    else
        fprintf(stream, "%s\n", text);
}

static void print_finding(const struct listing *listing, const struct finding *finding, uint32_t rank)
{
    struct row headline = {""}, cure = finding->cure;
    if (finding->line)
        row_add(&headline, "", "%s: %s", line_label(listing->kernel, finding->line).text, finding->problem.text);
    else
        row_add(&headline, "", "%c%s", toupper((unsigned char)finding->problem.text[0]), finding->problem.text + 1);
    struct figure lead = {"  -  "};
    if (finding->saving > 0) {
        snprintf(lead.text, sizeof lead.text, "  %u. ", rank);
        row_add(&cure, " ", "Could save about %.0f%%.", 100 * finding->saving);
    }
    print_wrapped(listing->stream, lead.text, headline.text);
    print_wrapped(listing->stream, "     ", cure.text);
}

static double time_share(const struct listing *listing, const struct tally *tally)
{
    return ratio(charged_cycles(tally), charged_cycles(&listing->kernel->in_code));
}

static struct figure brief_count(uint64_t count)
{
    return count < 1000000 ? grouped(count) : scaled((double)count / 1e6, 1000, (const char *[]){"M", "G", "T", "P"});
}

static void print_figures(const struct listing *listing, const struct tally *tally, uint64_t executions)
{
    const uint64_t *count = tally->counters;
    double share = time_share(listing, tally);
    char bar[BAR_WIDTH + 1] = "";
    memset(bar, '#', share < HOT ? 0 : min_u64((uint64_t)ceil(share * BAR_WIDTH), BAR_WIDTH));
    fprintf(listing->stream, "%5.1f%% %-*s %7s %4.0f%%", 100 * share, BAR_WIDTH, bar, brief_count(executions).text,
            100 * ratio(count[CTR_thread_instructions], count[CTR_warp_instructions]) /
                (double)listing->kernel->config.warp_size);
}

static void add_reasons(struct row *row, const struct tally *tally)
{
    uint64_t left = low_bits(STALL_COUNT);
    for (uint32_t shown = 0; shown < MAX_REASONS; shown++) {
        uint32_t largest = lowest_bit(left);
        FOR_EACH_BIT (stall, left)
            largest = tally->stalls[stall] > tally->stalls[largest] ? stall : largest;
        double share = ratio(tally->stalls[largest], charged_cycles(tally));
        if (share >= MAIN_REASON)
            row_add(row, ", ", "%s %.0f%%", stall_info[largest].label, 100 * share);
        left &= ~bit(largest);
    }
}

static void print_details(const struct listing *listing, const struct tally *tally)
{
    char lead[CODE_COLUMN + sizeof "  ^ "];
    snprintf(lead, sizeof lead, "%*s  ^ ", CODE_COLUMN, "");
    struct row reasons = {""};
    if (time_share(listing, tally) >= HOT)
        add_reasons(&reasons, tally);
    print_wrapped(listing->stream, lead, reasons.text);
    print_wrapped(listing->stream, lead, tally_facts(tally).text);
}

/* An instruction has the number 0. */
static void print_row(const struct listing *listing, const struct tally *tally, uint64_t executions, uint32_t number,
                      const char *text)
{
    if (executions)
        print_figures(listing, tally, executions);
    else
        fprintf(listing->stream, "%*s", FIGURES_WIDTH, "");
    struct figure margin = {"     |    "};
    if (number)
        snprintf(margin.text, sizeof margin.text, " %5u%s", number, *text ? "  " : "");
    fputs(margin.text, listing->stream);
    print_cut(listing->stream, text, REPORT_WIDTH - FIGURES_WIDTH - strlen(margin.text));
}

static const char *costliest_text(const struct profiled_line *line)
{
    const struct profiled_instruction *costliest = line->code.items[0];
    for (uint32_t i = 1; i < line->code.count; i++)
        if (charged_cycles(&line->code.items[i]->tally) > charged_cycles(&costliest->tally))
            costliest = line->code.items[i];
    return costliest->text;
}

static void print_line(const struct listing *listing, const struct profiled_line *line, size_t indentation)
{
    /* Without its source, a line is best told by its costliest instruction. */
    bool has_no_text = line->file->kind == FILE_MISSING && line->code.count;
    const char *text = has_no_text ? costliest_text(line) : line->text + min_u64(indentation, strspn(line->text, " "));
    print_row(listing, &line->tally, line_executions(line), line->number, text);
    if (!listing->with_ptx || line->file->kind == FILE_PTX) {
        print_details(listing, &line->tally);
        return;
    }
    for (uint32_t i = 0; i < line->code.count; i++) {
        const struct profiled_instruction *instruction = line->code.items[i];
        print_row(listing, &instruction->tally, instruction->tally.counters[CTR_warp_instructions], 0,
                  instruction->text);
        print_details(listing, &instruction->tally);
    }
}

static bool is_shown(const struct listing *listing, const struct advice *advice, const struct profiled_line *line)
{
    for (uint32_t i = 0; i < advice->count; i++)
        if (advice->items[i].line == line)
            return true;
    return listing->with_ptx || listing->kernel->lines.count <= LONG_LISTING ||
           time_share(listing, &line->tally) >= WARM;
}

static size_t common_indentation(const struct kernel_profile *kernel)
{
    size_t least = SIZE_MAX;
    for (uint32_t i = 0; i < kernel->lines.count; i++) {
        const char *text = kernel->lines.items[i].text;
        if (text[strspn(text, " ")])
            least = min_u64(least, strspn(text, " "));
    }
    return least;
}

static void print_source(const struct listing *listing, const struct advice *advice)
{
    const struct kernel_profile *kernel = listing->kernel;
    const struct profiled_line *previous = NULL;
    size_t indentation = common_indentation(kernel);
    uint32_t hidden = 0;
    for (const struct profiled_line *line = kernel->lines.items; line < kernel->lines.items + kernel->lines.count;
         line++) {
        if (!is_shown(listing, advice, line)) {
            hidden += line->code.count != 0;
            continue;
        }
        if (!previous || previous->file != line->file) {
            fputs("\n  Time      Executed Lanes  Line  ", listing->stream);
            print_cut(listing->stream, base_name(line->file->path), REPORT_WIDTH - CODE_COLUMN);
        } else if (line->file->kind == FILE_SOURCE && line == previous + 1 && line->number > previous->number + 1) {
            fprintf(listing->stream, "%*s\n", CODE_COLUMN - 2, ":");
        }
        print_line(listing, line, indentation);
        previous = line;
    }
    if (hidden)
        fprintf(listing->stream, "%*s(%s under %.0f%% left out; --ptx shows all)\n", CODE_COLUMN, "",
                counted(hidden, "line").text, 100 * WARM);
}

static void print_kernel(const struct listing *listing)
{
    const struct kernel_profile *kernel = listing->kernel;
    struct row title = {""}, caveats[MAX_CAVEATS];
    row_add(&title, "", "%.*s on %s: %s", (int)bytes_that_fit(kernel->result.kernel_name, NAME_WIDTH),
            kernel->result.kernel_name, kernel->config.name, kernel_summary(kernel).text);
    print_wrapped(listing->stream, "", title.text);
    fputc('\n', listing->stream);
    struct advice advice;
    advice_find(kernel, &advice);
    for (uint32_t i = 0; i < advice.count; i++)
        print_finding(listing, &advice.items[i], i + 1);
    for (uint32_t i = 0, count = kernel_caveats(kernel, caveats); i < count; i++)
        print_wrapped(listing->stream, "  Note: ", caveats[i].text);
    print_source(listing, &advice);
}

static void print_overview(FILE *stream, const struct profile *profile)
{
    fprintf(stream, "  Time %15s %9s  Kernel\n", "Cycles", "Launches");
    for (uint32_t i = 0; i < profile->kernels.count; i++) {
        const struct kernel_profile *kernel = profile->kernels.items[i];
        uint64_t cycles = kernel->result.total.counters[CTR_cycles];
        fprintf(stream, "%5.1f%% %15s %9s  ", 100 * ratio(cycles, profile->cycles), grouped(cycles).text,
                grouped(kernel->launches).text);
        print_cut(stream, kernel->result.kernel_name, NAME_WIDTH);
    }
}

void profile_print(FILE *stream, const struct profile *profile, bool with_ptx)
{
    if (profile->kernels.count > 1)
        print_overview(stream, profile);
    for (uint32_t i = 0; i < profile->kernels.count; i++) {
        if (profile->kernels.count > 1)
            fputc('\n', stream);
        print_kernel(&(struct listing){stream, profile->kernels.items[i], with_ptx});
    }
}

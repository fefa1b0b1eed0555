/* The listing of `simtlab disasm`. */
#include "isa/bits.h"
#include "sim/machine/machine.h"

enum { PTX_COLUMN = 60, TEXT_SIZE = 400 };

static int print_ptx(const struct program *program, uint32_t pc, FILE *stream)
{
    char text[TEXT_SIZE];
    instruction_one_line(program->sites[pc].instruction, text, sizeof text);
    return fprintf(stream, "%6u  %s", program->sites[pc].instruction->line, text);
}

static void print_machine_instruction(const struct machine *machine, const struct machine_instruction *instruction,
                                      FILE *stream)
{
    fprintf(stream, " | %6u  %-*s", machine->program->sites[instruction->pc].instruction->line,
            instruction->result_count + instruction->source_count ? 8 : 0, unit_names[instruction->unit]);
    for (uint32_t i = 0; i < instruction->result_count; i++)
        fprintf(stream, " R%u", instruction->results[i]);
    if (instruction->result_count && instruction->source_count)
        fputs(" <-", stream);
    for (uint32_t i = 0; i < instruction->source_count; i++)
        fprintf(stream, " R%u", instruction->sources[i]);
    if (instruction->spill_words)
        fputs(" (spill)", stream);
}

static void print_region(const struct machine *machine, uint32_t pc, FILE *stream)
{
    const struct machine_site *site = &machine->sites[pc];
    struct machine_run run = {site->first, site->count};
    uint32_t length = site->region_end - pc;
    if (site->loop) {
        run = machine->loops.items[site->loop - 1].turns[MAX_TURNS - 1];
        run.count -= machine->loops.items[site->loop - 1].exit_length;
        fprintf(stream, "%8s(a loop, unrolled %d times)\n", "", MAX_TURNS);
    }
    for (uint32_t row = 0; row < max_u64(length, run.count); row++) {
        int width = row < length ? print_ptx(machine->program, pc + row, stream) : 0;
        if (row < run.count) {
            fprintf(stream, "%*s", width < PTX_COLUMN ? PTX_COLUMN - width : 0, "");
            print_machine_instruction(machine, &machine->code.items[run.first + row], stream);
        }
        fputc('\n', stream);
    }
}

static void print_meeting(const struct routine *routine, const struct basic_block *block, FILE *stream)
{
    if (block->successors.count < 2)
        return;
    if (block->meeting == NO_INDEX)
        fprintf(stream, "%8s(lanes that part here reconverge only when they leave the function)\n", "");
    else
        fprintf(stream, "%8s(lanes that part here reconverge at line %u)\n", "",
                routine->function->code.items[routine->flow.blocks[block->meeting].first].line);
}

void machine_print(const struct machine *machine, FILE *stream)
{
    const struct program *program = machine->program;
    for (const struct routine *routine = program->routines.items;
         routine < program->routines.items + program->routines.count; routine++) {
        fprintf(stream, "\n%s %s\n%6s  %-*s | %6s  unit     results <- sources\n",
                routine->function->is_kernel ? "kernel" : "function", routine->function->name, "line", PTX_COLUMN - 8,
                "PTX", "from");
        for (const struct basic_block *block = routine->flow.blocks;
             block < routine->flow.blocks + routine->flow.block_count; block++) {
            uint32_t first = routine->first_pc + block->first, end = routine->first_pc + block->end;
            if (block->first && machine->sites[first].region_start == first)
                fputc('\n', stream);
            for (uint32_t pc = first; pc < end; pc++)
                if (machine->sites[pc].region_start == pc)
                    print_region(machine, pc, stream);
            if (machine->sites[end - 1].region_end == end)
                print_meeting(routine, block, stream);
        }
    }
}

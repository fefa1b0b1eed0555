/* From a plan to code that can run: LLVM's passes, code generator and linker. */
#include <stdlib.h>
#include <string.h>

#include "sim/jit/emit.h"
#include "sim/jit/translation.h"

/* LLVM's time grows faster than a function does, and a launch that ends has to wait for the unit in hand. */
enum { UNIT_INSTRUCTIONS = 256, DWARF_VERSION = 4 };

struct compiler {
    LLVMTargetMachineRef machine; /* NULL once all is compiled */
    LLVMOrcLLJITRef linker;
};

struct job {
    struct translation *translation;
    jit_object_reader *read;
    void *context;
    struct emitter emitter;
    LLVMDIBuilderRef debug;
    struct arena scratch;
    uint32_t first, end;
    char name[32];
};

static bool succeeded(LLVMErrorRef error, struct diag *diag)
{
    if (!error)
        return true;
    char *message = llvm.GetErrorMessage(error);
    diag_fail(diag, DIAG_UNSUPPORTED, "the JIT failed: %s", message);
    llvm.DisposeErrorMessage(message);
    return false;
}

static bool accepted(LLVMBool failed, char **message, struct diag *diag)
{
    if (failed)
        diag_fail(diag, DIAG_UNSUPPORTED, "the JIT failed: %s", *message);
    llvm.DisposeMessage(*message);
    *message = NULL;
    return !failed;
}

/* Without fast-gather, LLVM writes a gather out lane by lane, and takes a hundred times as long over it. */
static const char *features_of(enum vector_backend backend)
{
    return backend == BACKEND_AVX512 ? "+avx512f,+avx512vl,+avx512bw,+avx512dq,+evex512,+bmi,+bmi2,+lzcnt,+fast-gather"
                                     : "+avx2,+fma,+f16c,+bmi,+bmi2,+lzcnt,+fast-gather";
}

static bool open_compiler(struct compiler *compiler, enum vector_backend backend, struct diag *diag)
{
    static const char triple[] = "x86_64-unknown-linux-gnu";
    LLVMTargetRef target;
    char *message = NULL;
    if (!accepted(llvm.GetTargetFromTriple(triple, &target, &message), &message, diag))
        return false;
    compiler->machine = llvm.CreateTargetMachine(target, triple, "x86-64-v3", features_of(backend),
                                                 LLVMCodeGenLevelLess, LLVMRelocPIC, LLVMCodeModelSmall);
    return succeeded(llvm.OrcCreateLLJIT(&compiler->linker, NULL), diag);
}

static void start_translation(void *context)
{
    struct translation *translation = context;
    struct arena *arena = &translation->arena;
    translation->plan = plan_make(arena, translation->code, translation->geometry);
    translation->units = ARENA_NEW(arena, compiled_unit *, translation->code->program->size);
    translation->compiler = ARENA_NEW(arena, struct compiler, 1);
    if (!open_compiler(translation->compiler, translation->backend, arena->diag))
        arena_abandon(arena);
}

static void add_flag(const struct ir *ir, const char *name, uint32_t number)
{
    llvm.AddModuleFlag(ir->module, LLVMModuleFlagBehaviorWarning, name, strlen(name),
                       llvm.ValueAsMetadata(ir_number(ir, 32, number)));
}

static void keep_lines(struct job *job)
{
    const struct ir *ir = &job->emitter.ir;
    size_t length = strlen(job->name);
    add_flag(ir, "Debug Info Version", llvm.DebugMetadataVersion());
    add_flag(ir, "Dwarf Version", DWARF_VERSION);
    job->debug = llvm.CreateDIBuilder(ir->module);
    LLVMMetadataRef file = llvm.DIBuilderCreateFile(job->debug, job->name, length, "", 0);
    llvm.DIBuilderCreateCompileUnit(job->debug, LLVMDWARFSourceLanguageC, file, "", 0, true, "", 0, 0, "", 0,
                                    LLVMDWARFEmissionLineTablesOnly, 0, false, false, "", 0, "", 0);
    LLVMMetadataRef type = llvm.DIBuilderCreateSubroutineType(job->debug, file, NULL, 0, LLVMDIFlagZero);
    job->emitter.lines = llvm.DIBuilderCreateFunction(job->debug, file, job->name, length, "", 0, file, 0, type, false,
                                                      true, 0, LLVMDIFlagZero, true);
    llvm.SetSubprogram(ir->function, job->emitter.lines);
}

static void declare_function(struct job *job)
{
    static const char no_unwinding[] = "nounwind";
    struct ir *ir = &job->emitter.ir;
    value_type word = ir_integers(ir, 32, 0), wide = ir_integers(ir, 64, 0);
    value_type parameters[] = {ir_pointer_type(ir), word, wide, word, word};
    ir->function =
        llvm.AddFunction(ir->module, job->name, llvm.FunctionType(wide, parameters, COUNT_OF(parameters), false));
    uint32_t kind = llvm.GetEnumAttributeKindForName(no_unwinding, sizeof no_unwinding - 1);
    llvm.AddAttributeAtIndex(ir->function, LLVMAttributeFunctionIndex, llvm.CreateEnumAttribute(ir->context, kind, 0));
    llvm.AddTargetDependentFunctionAttr(ir->function, "prefer-vector-width", "512");
}

static void write_function(void *context)
{
    struct job *job = context;
    declare_function(job);
    if (job->read)
        keep_lines(job);
    emit_unit(&job->emitter, &job->scratch, job->first, job->end);
    if (job->debug)
        llvm.DIBuilderFinalize(job->debug);
}

static bool generate(const struct job *job, LLVMMemoryBufferRef *object, struct diag *diag)
{
    LLVMModuleRef module = job->emitter.ir.module;
    LLVMTargetMachineRef machine = job->translation->compiler->machine;
    LLVMTargetDataRef layout = llvm.CreateTargetDataLayout(machine);
    llvm.SetModuleDataLayout(module, layout);
    llvm.DisposeTargetData(layout);
    char *message = NULL;
    LLVMPassBuilderOptionsRef options = llvm.CreatePassBuilderOptions();
    bool is_ready = accepted(llvm.VerifyModule(module, LLVMReturnStatusAction, &message), &message, diag) &&
                    succeeded(llvm.RunPasses(module, "mem2reg,early-cse,adce,simplifycfg", machine, options), diag);
    llvm.DisposePassBuilderOptions(options);
    return is_ready && accepted(llvm.TargetMachineEmitToMemoryBuffer(machine, module, LLVMObjectFile, &message, object),
                                &message, diag);
}

static bool deliver(const struct job *job, LLVMMemoryBufferRef object, struct diag *diag)
{
    if (job->read) {
        bool is_read = job->read(job->context, llvm.GetBufferStart(object), llvm.GetBufferSize(object), diag);
        llvm.DisposeMemoryBuffer(object);
        return is_read;
    }
    LLVMOrcLLJITRef linker = job->translation->compiler->linker;
    LLVMOrcExecutorAddress address = 0;
    if (!succeeded(llvm.OrcLLJITAddObjectFile(linker, llvm.OrcLLJITGetMainJITDylib(linker), object), diag) ||
        !succeeded(llvm.OrcLLJITLookup(linker, &address, job->name), diag))
        return false;
    for (uint32_t pc = job->first; pc < job->end; pc++)
        memcpy(&job->translation->units[pc], &address, sizeof address);
    return true;
}

static uint32_t end_of_unit(const struct program *program, uint32_t first)
{
    uint32_t end = program->sites[first].stretch_end;
    while (end < program->size && program->sites[end].routine == program->sites[first].routine &&
           program->sites[end].stretch_end - first <= UNIT_INSTRUCTIONS)
        end = program->sites[end].stretch_end;
    return end;
}

static bool compile_unit(struct job *job, struct diag *diag)
{
    struct translation *translation = job->translation;
    struct ir *ir = &job->emitter.ir;
    job->first = translation->next_pc;
    job->end = translation->next_pc = end_of_unit(translation->code->program, job->first);
    snprintf(job->name, sizeof job->name, "unit_%u", job->first);
    job->emitter.plan = translation->plan;
    ir->has_mask_registers = translation->backend == BACKEND_AVX512;
    ir->context = llvm.ContextCreate();
    ir->module = llvm.ModuleCreateWithNameInContext(job->name, ir->context);
    ir->builder = llvm.CreateBuilderInContext(ir->context);
    LLVMMemoryBufferRef object = NULL;
    bool is_done = arena_run(&job->scratch, diag, write_function, job) && generate(job, &object, diag) &&
                   deliver(job, object, diag);
    if (job->debug)
        llvm.DisposeDIBuilder(job->debug);
    llvm.DisposeBuilder(ir->builder);
    llvm.DisposeModule(ir->module);
    llvm.ContextDispose(ir->context);
    arena_free(&job->scratch);
    return is_done;
}

static void close_machine(struct compiler *compiler)
{
    if (compiler->machine) {
        llvm.DisposeTargetMachine(compiler->machine);
        compiler->machine = NULL;
    }
}

bool translate_more(struct translation *translation, jit_object_reader *read, void *context, struct diag *diag)
{
    if (!llvm_enter(diag)) {
        __atomic_store_n(&translation->state, TRANSLATION_ABANDONED, __ATOMIC_RELEASE);
        return false;
    }
    bool is_well = (translation->compiler || arena_run(&translation->arena, diag, start_translation, translation)) &&
                   compile_unit(&(struct job){.translation = translation, .read = read, .context = context}, diag);
    if (!is_well || translation->next_pc == translation->code->program->size) {
        __atomic_store_n(&translation->state, is_well ? TRANSLATION_READY : TRANSLATION_ABANDONED, __ATOMIC_RELEASE);
        if (translation->compiler)
            close_machine(translation->compiler);
    }
    llvm_leave();
    return is_well;
}

void translation_release(struct translation *translation)
{
    struct diag ignored;
    if (translation->compiler && llvm_enter(&ignored)) {
        close_machine(translation->compiler);
        if (translation->compiler->linker)
            succeeded(llvm.OrcDisposeLLJIT(translation->compiler->linker), &ignored);
        llvm_leave();
    }
    arena_free(&translation->arena);
}

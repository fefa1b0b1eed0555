/* llvm.h: LLVM's C API, behind a table so that the library is loaded only when a kernel is to be compiled. */
#ifndef SIM_JIT_LLVM_H
#define SIM_JIT_LLVM_H

#include <llvm-c/Analysis.h>
#include <llvm-c/Core.h>
#include <llvm-c/DebugInfo.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Transforms/PassBuilder.h>

#include "isa/diag.h"

// clang-format off
#define LLVM_FUNCTIONS(X)                                                                                              \
    X(InitializeX86TargetInfo) X(InitializeX86Target) X(InitializeX86TargetMC) X(InitializeX86AsmPrinter)              \
    X(GetTargetFromTriple) X(CreateTargetMachine)                          \
    X(DisposeTargetMachine) X(TargetMachineEmitToMemoryBuffer) X(CreateTargetDataLayout) X(DisposeTargetData)          \
    X(SetModuleDataLayout) X(DisposeMessage) X(GetErrorMessage) X(DisposeErrorMessage) X(GetBufferStart)               \
    X(GetBufferSize) X(DisposeMemoryBuffer) X(OrcCreateLLJIT) X(OrcDisposeLLJIT) X(OrcLLJITGetMainJITDylib)            \
    X(OrcLLJITAddObjectFile) X(OrcLLJITLookup) X(CreatePassBuilderOptions) X(DisposePassBuilderOptions) X(RunPasses)   \
    X(VerifyModule) X(ContextCreate) X(ContextDispose) X(ModuleCreateWithNameInContext) X(DisposeModule)               \
    X(CreateBuilderInContext) X(DisposeBuilder) X(AddFunction) X(GetParam) X(AppendBasicBlockInContext)                \
    X(PositionBuilderAtEnd) X(GetInsertBlock) X(CreateEnumAttribute) X(GetEnumAttributeKindForName)                    \
    X(AddAttributeAtIndex) X(AddTargetDependentFunctionAttr) X(IntTypeInContext) X(HalfTypeInContext)                  \
    X(FloatTypeInContext) X(DoubleTypeInContext) X(PointerTypeInContext) X(VectorType) X(FunctionType) X(TypeOf)       \
    X(GetTypeKind) X(GetElementType) X(GetVectorSize) X(GetIntTypeWidth) X(ConstInt) X(ConstReal) X(ConstVector)       \
    X(ConstIntToPtr) X(IsConstant) X(GetInstructionOpcode) X(GetPoison) X(BuildInsertElement)                                                  \
    X(BuildBinOp) X(BuildCast) X(BuildIntCast2) X(BuildICmp) X(BuildFCmp) X(BuildFNeg)  \
    X(BuildSelect) X(BuildGEP2) X(BuildLoad2) X(BuildStore) X(BuildAlloca) X(SetAlignment) X(BuildExtractElement)      \
    X(BuildShuffleVector) X(BuildCall2) X(BuildBr) X(BuildCondBr) X(BuildSwitch) X(AddCase) X(BuildPhi) X(AddIncoming) \
    X(BuildRet) X(BuildUnreachable) X(LookupIntrinsicID) X(GetIntrinsicDeclaration) X(GlobalGetValueType)              \
    X(MDStringInContext2) X(MDNodeInContext2) X(ValueAsMetadata) X(MetadataAsValue) X(SetMetadata)                     \
    X(GetMDKindIDInContext) X(AddModuleFlag) X(DebugMetadataVersion) X(CreateDIBuilder) X(DIBuilderFinalize)           \
    X(DisposeDIBuilder) X(DIBuilderCreateFile) X(DIBuilderCreateCompileUnit) X(DIBuilderCreateSubroutineType)          \
    X(DIBuilderCreateFunction) X(DIBuilderCreateDebugLocation) X(SetSubprogram) X(SetCurrentDebugLocation2)
// clang-format on

struct llvm_api {
#define AS_MEMBER(name) __typeof__(LLVM##name) *name;
    LLVM_FUNCTIONS(AS_MEMBER)
#undef AS_MEMBER
};

/* Filled once for the process, like the library itself, and never changed. */
extern struct llvm_api llvm;

/* Every use of LLVM lies between these, one thread at a time. Fails with DIAG_INTERRUPTED once the process is ending.
 */
bool llvm_enter(struct diag *diag);
void llvm_leave(void);

#endif

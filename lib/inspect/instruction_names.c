#include "inspect/instruction_names.h"

#include "inspect/text.h"

// Each name is followed by a space.
static const char ptx_opcodes[] =
    "abs activemask add addc alloca and applypriority atom bar barrier bfe bfi bfind bmsk bra "
    "brev brkpt brx call clusterlaunchcontrol clz cnot copysign cos cp createpolicy cvt cvta "
    "discard div dp2a dp4a elect ex2 exit fence fma fns getctarank griddepcontrol isspacep "
    "istypep ld ldmatrix ldu lg2 lop3 mad mad24 madc mapa match max mbarrier membar min mma mov "
    "movmatrix mul mul24 multimem nanosleep neg not or pmevent popc prefetch prefetchu prmt rcp "
    "red redux rem ret rsqrt sad selp set setmaxnreg setp shf shfl shl shr sin slct sqrt st "
    "stackrestore stacksave stmatrix sub subc suld suq sured sust szext tanh tcgen05 tensormap "
    "testp tex tld4 trap txq vabsdiff vabsdiff2 vabsdiff4 vadd vadd2 vadd4 vavrg2 vavrg4 vmad "
    "vmax vmax2 vmax4 vmin vmin2 vmin4 vote vset vset2 vset4 vshl vshr vsub vsub2 vsub4 wgmma "
    "wmma xor ";

// With the parts of compound opcodes such as cp.async.bulk, and of modifiers such as shared::cta.
static const char ptx_modifiers[] =
    "01_23 02_13 1 128 128B 128x128b 128x256b 16b 16x128b 16x256b 16x32bx2 16x64b 1X 1d 1d_buffer "
    "2 256B 2X 2d 2dms 32x128b 32x32b 3d 4X 4d 4x256b 5d 64B 64x128b L1 L2 NaN a a1d a2d a2dms "
    "abs acc acq_rel acquire acube add addr_mode_0 addr_mode_1 addr_mode_2 after_thread_sync "
    "alias aligned all alloc and any approx array_size arrive arrive_drop ashift async b b0 b1 "
    "b1024 b128 b16 b2 b3 b32 b4e b4x16_p64 b64 b6x16_p32 b8 b8x16 ballot base before_thread_sync "
    "bf16 bf16x2 bfly block16 block32 block_scale box_dim bulk bulk_group bytes c ca cache_hint "
    "cas cc cg channel_data_type channel_order clamp cluster col collector commit commit_group "
    "complete_tx const cp cp_fenceproxy cp_mask cs cta cta_group cube cv cvt d dealloc dec depth "
    "discard down e2m1 e2m1x2 e2m1x4 e2m3 e2m3x2 e2m3x4 e3m2 e3m2x2 e3m2x4 e4m3 e4m3x2 e4m3x4 "
    "e5m2 e5m2x2 e5m2x4 ecl ecr element_stride elemtype entry eq equ evict_first evict_last "
    "evict_normal evict_unchanged exch expect_tx f16 f16x2 f32 f32x2 f4e f64 f8f6f4 fence fill "
    "fill_mode filter_mode finite force_unnormalized_coords fractional ftz full func g gather4 ge "
    "generic get_first_ctaid geu gl global global_address global_dim global_stride gpu grad gt "
    "gtu h0 h1 height hi hs i8 idx im2col im2col_no_offs inc infinite init interleave_layout "
    "inval is_canceled kind l lastuse launch_dependents ld ld_reduce le leu level lo load local "
    "ls lt ltu lu mask max mbarrier mbarrier_init memory_layout min mma mma_async mmio multicast "
    "mxf4 mxf4nvf4 mxf8f6f4 nan nc ne neu noComplete no_allocate noftz noinc normal "
    "normalized_coords notanumber num num_mipmap_levels num_samples number one oob or "
    "ordered_metadata p pack param parity pending_count po popc pred prefetch proxy query_cancel "
    "r range rank rc16 rc8 read red reduce relaxed release relinquish_alloc_permit relu replace "
    "rm rmi rn rna rni row rp rpi rs rz rzi s16 s16x2 s2 s32 s4 s64 s8 samplerref sat satfinite "
    "sc scale_vec scatter4 shared shift shiftamt shr15 shr7 sp st store subnormal surfref "
    "swizzle_atomicity swizzle_mode sync sync_restrict sys tensor tensormap test_wait tex texref "
    "tf32 tile to trans trap try_cancel try_wait u16 u16x2 u2 u32 u4 u64 u8 ue4m3 ue8m0 ue8m0x2 "
    "uni unpack up use v2 v4 v8 volatile w wait wait_all wait_group warp warpx2 warpx4 wb weak "
    "wide width wrap ws wt x x1 x128 x16 x2 x32 x4 x64 x8 xor xorsign y z zero ";

static const char sass_opcodes[] =
    "ACQBULK ACQSHMINIT ARRIVES ATOM ATOMG ATOMS B2R BAR BFE BFI BGMMA BMMA BMOV BMSK BPT BRA "
    "BREAK BREV BRK BRX BRXU BSSY BSYNC CAL CALL CCTL CCTLL CCTLT CGAERRBAR CONT CREDUX CS2R "
    "CS2UR DADD DEPBAR DFMA DMMA DMNMX DMUL DSET DSETP ELECT ENDCOLLECTIVE ERRBAR EXIT F2F F2FP "
    "F2I F2IP FADD FADD2 FADD32I FCHK FCMP FENCE FFMA FFMA2 FFMA32I FHADD FHFMA FLO FMNMX FMNMX3 "
    "FMUL FMUL2 FMUL32I FRND FSEL FSET FSETP FSWZADD GETLMEMBASE HADD2 HADD2_32I HFMA2 HFMA2_32I "
    "HGMMA HMMA HMNMX2 HMUL2 HMUL2_32I HSET2 HSETP2 I2F I2FP I2I I2IP IABS IADD IADD3 IADD32I "
    "ICMP IDP IDP4A IGMMA IMAD IMADSP IMMA IMNMX IMUL IMUL32I ISCADD ISCADD32I ISET ISETP JCAL "
    "JMP JMX JMXU KILL LD LDC LDCU LDG LDGDEPBAR LDGMC LDGSTS LDL LDS LDSM LDT LDTM LEA LEPC LOP "
    "LOP3 LOP32I MATCH MEMBAR MOV MOV32I MOVM MUFU NANOSLEEP NOP OMMA P2R PBK PCNT PLOP3 PMTRIG "
    "POPC PREEXIT PRET PRMT PSET PSETP QGMMA QMMA QSPC R2B R2P R2UR RED REDAS REDG REDUX RET "
    "RPCMOV RRO RTT S2R S2UR SEL SETCTAID SETLMEMBASE SGXT SHF SHFL SHL SHR SSY ST STAS STG STL "
    "STS STSM STT STTM SUATOM SULD SURED SUST SYNC SYNCS TEX TEXS TLD TLD4 TLD4S TLDS TMML TXD "
    "TXQ UBLKCP UBLKPF UBLKRED UBMSK UBREV UCGABAR_ARV UCGABAR_WAIT UCLEA UF2F UF2FP UF2I UF2IP "
    "UFADD UFFMA UFLO UFMNMX UFMUL UFRND UFSEL UFSET UFSETP UGETNEXTWORKID UI2F UI2FP UI2I UI2IP "
    "UIABS UIADD3 UIMAD UIMNMX UISETP ULDC ULEA ULEPC ULOP ULOP3 ULOP32I UMEMSETS UMOV UP2UR "
    "UPLOP3 UPOPC UPRMT UPSETP UR2UP UREDGR USEL USETMAXREG USGXT USHF USHL USHR USTGR UTCATOMSWS "
    "UTCBAR UTCCP UTCHMMA UTCIMMA UTCOMMA UTCQMMA UTCSHIFT UTMACCTL UTMACMDFLUSH UTMALDG UTMAPF "
    "UTMAREDG UTMASTG UVIADD UVIMNMX UVIRTCOUNT VABSDIFF VABSDIFF4 VHMNMX VIADD VIADDMNMX VIMNMX "
    "VIMNMX3 VOTE VOTEU WARPGROUP WARPGROUPSET WARPSYNC XMAD YIELD ";

// NVIDIA does not document these.
static const char sass_modifiers[] =
    "128 16 168128 16816 168256 16832 1684 16864 1688 1D 2 256 2A 2CTA 2D 32 3D 4 4A 4D 4X 5D 64 "
    "8 88128 8816 8832 884 A0T1 A1T0 A1TR ABS ADD ALL ALLOC AND ANY ARRIVE ARV ASYNC B32 BA BF16 "
    "BF16_V2 BF16x2 BFLY BYPASS CAS CAST CEIL CG CI COL COLLECTIVE CONSTANT CONV COS CS CTA "
    "CTAPOOL CV D DEALLOC DEC DEFER_BLOCKING DIV DOWN E E2M1 E2M3 E3M2 E4M3 E5M2 E8 EF EL ENL2 EQ "
    "EQU EU EX EX2 EXCH F16 F16_V2 F16x2 F32 F32x2 F64 FLOOR FMZ FTZ G GATHER4 GE GEU GPU GT GTU "
    "HI IADD IDX IM2COL INC IVALL L LE LEU LG2 LL LO LT LTC128B LTC256B LTC64B LTU LU LUT LZ M816 "
    "M832 M88 MAX MERGE_C MIN MMA MMIO MOV MT1616 MT168 MT88 MULTICAST NA NAN NE NEU NODEC NODEP "
    "NOINC NTZ NUM OR P PACK_AB PACK_AB_MERGE_C PF PHASECHK POPC PRIVATE R RCP RCP64H "
    "RECONVERGENT RED REL RELIABLE RELU RM RN ROW RP RSQ RSQ64H RZ S S16 S32 S4 S64 S8 SAT "
    "SATFINITE SC SCR SF SH SHL SIN SM SP SPIN SQRT STEP0 STEP1 STEP2 STEP3 STRONG SUM SX32 SYNC "
    "SYNCALL SYS T TANH TF32 TRANS64 TRAP TRUNC TRYWAIT TRY_ALLOC U U16 U32 U4 U64 U8 UNPACK_B UP "
    "VC VIEW W WIDE WS X XOR ZFILL ";

static bool contains_name(const char *names, const char *name) {
    const size_t length = strlen(name);
    for (; *names; names = strchr(names, ' ') + 1)
        if (strncmp(names, name, length) == 0 && names[length] == ' ')
            return true;
    return false;
}

static bool is_matrix_shape(const char *modifier, bool is_sass) {
    return has_match(is_sass ? "^(\\d+x\\d+x\\d+|x\\d+)$" : "^m\\d+n\\d+(k\\d+)?$", modifier);
}

char *find_unknown_instruction_part(const char *instruction) {
    const bool is_sass = g_ascii_isupper(*instruction);
    g_auto(GStrv) parts = g_regex_split(regex_for("\\.|::"), instruction, 0);
    if (!contains_name(is_sass ? sass_opcodes : ptx_opcodes, parts[0]))
        return g_strdup(parts[0]);
    for (char **modifier = parts + 1; *modifier; modifier++)
        if (!contains_name(is_sass ? sass_modifiers : ptx_modifiers, *modifier) &&
            !is_matrix_shape(*modifier, is_sass))
            return g_strdup(*modifier);
    return nullptr;
}

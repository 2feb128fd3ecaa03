#include <math.h>

#include "roofline/bench/peaks.h"
#include "roofline/model/row.h"

/* Multiply-adds alone come close to the theoretical rate on any GPU that is left to them. */
#define BUSY_PERCENT 80.0
#define FP32_PEAK (ROOF_LEVELS + ROOF_FP32)

static const char *unit_of(int index)
{
    if (index < ROOF_LEVELS || index == ROOF_PEAK_MEMCPY)
        return "GB/s";
    return index == ROOF_LEVELS + ROOF_TENSOR_INT8 ? "GOP/s" : "GFLOP/s";
}

void roof_peaks_print_latest(const struct roof_peaks *peaks, FILE *out)
{
    const struct roof_peak *latest = &peaks->latest;
    fprintf(out, "%-12s %10.1f %-8s %s", roof_peak_name(peaks->current), latest->rate,
            unit_of(peaks->current), latest->note);
    if (latest->clock_mhz > 0)
        fprintf(out, ", at %.0f MHz", latest->clock_mhz);
    fputc('\n', out);
}

static bool has_fast_sums(const struct roof_peaks *peaks, int index)
{
    struct roof_ceilings nominal = roof_ceilings_theoretical(&peaks->spec),
                         measured = roof_peaks_ceilings(peaks);
    return index >= ROOF_LEVELS &&
           roof_ceilings_measured_fast_sums(&nominal, &measured, index - ROOF_LEVELS);
}

/* At the clock that this ceiling's own kernel saw, else the fp32 kernel's, else the driver's. */
static double theoretical(const struct roof_peaks *peaks, int index)
{
    struct roof_gpu_spec spec = peaks->spec;
    if (peaks->best[index].clock_mhz > 0)
        spec.sm_clock_mhz = peaks->best[index].clock_mhz;
    else if (peaks->best[FP32_PEAK].clock_mhz > 0)
        spec.sm_clock_mhz = peaks->best[FP32_PEAK].clock_mhz;
    struct roof_ceilings gpu = roof_ceilings_theoretical(&spec);
    struct roof_ceilings ceilings = roof_ceilings_of_kernel(
        &gpu, (struct roof_kernel_facts){.fast_sums = has_fast_sums(peaks, index)});
    return index < ROOF_LEVELS ? ceilings.gb_per_s[index]
                               : ceilings.gflops_per_s[index - ROOF_LEVELS];
}

static double percent_of_theoretical(const struct roof_peaks *peaks, int index)
{
    double rate = peaks->best[index].rate;
    return rate > 0 ? 100 * rate / theoretical(peaks, index) : NAN;
}

static void print_row(const struct roof_peaks *peaks, int index, FILE *out)
{
    const struct roof_peak *peak = &peaks->best[index];
    fprintf(out, "%-12s ", roof_peak_name(index));
    if (!(peak->rate > 0)) {
        fprintf(out, "not measured%s%s\n", *peak->note ? ": " : "", peak->note);
        return;
    }
    fprintf(out, "%-8s %10.1f", unit_of(index), peak->rate);
    double limit = theoretical(peaks, index);
    if (roof_known(limit))
        fprintf(out, " %12.1f %6.1f %%\n", limit, percent_of_theoretical(peaks, index));
    else
        fprintf(out, " %12s %8s\n", "-", "-");
}

static void print_remarks(const struct roof_peaks *peaks, FILE *out)
{
    double dram = peaks->best[ROOF_DRAM].rate, copy = peaks->best[ROOF_PEAK_MEMCPY].rate;
    if (dram > 0 && copy > 0)
        fprintf(out, "DRAM reached %.1f %% of a device-to-device cudaMemcpy (%.1f GB/s).\n",
                100 * dram / copy, copy);
    if (peaks->best[FP32_PEAK].clock_mhz > 0)
        fprintf(out, "Theoretical rates are at the observed SM clock, %.0f MHz (nominal %.0f).\n",
                peaks->best[FP32_PEAK].clock_mhz, peaks->spec.sm_clock_mhz);
    if (roof_ceilings_theoretical(&peaks->spec).guessed)
        fputs("roof does not know this product, so its theoretical rates are a guess.\n", out);
    if (percent_of_theoretical(peaks, FP32_PEAK) < BUSY_PERCENT)
        fputs("Warning: fp32 is low. If another program was using the GPU, measure again.\n", out);
    for (int i = 0; i < ROOF_PEAK_MEMCPY; i++) {
        if (has_fast_sums(peaks, i))
            fprintf(out, "%s ran at the full rate; kernels with plain fp32 sums get half of it.\n",
                    roof_peak_name(i));
        if (percent_of_theoretical(peaks, i) > ROOF_ABOVE_PERCENT)
            fprintf(out, "Warning: %s is above its theoretical rate; one of the two is wrong.\n",
                    roof_peak_name(i));
    }
}

void roof_peaks_print_table(const struct roof_peaks *peaks, FILE *out)
{
    fprintf(out, "%s, %d SMs, %s\n\n", peaks->name, peaks->spec.sm_count, peaks->uuid);
    fprintf(out, "%-12s %-8s %10s %12s %8s\n", "ceiling", "unit", "measured", "theoretical",
            "share");
    for (int i = 0; i < ROOF_PEAK_MEMCPY; i++)
        print_row(peaks, i, out);
    fputc('\n', out);
    print_remarks(peaks, out);
}

/* A library whose constructor uses the GPU, as one with a static device vector does. */
void script_run_in_constructor(void);

__attribute__((constructor)) static void on_load(void)
{
    script_run_in_constructor();
}

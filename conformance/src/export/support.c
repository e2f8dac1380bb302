static HRESULT hr;

/* Receives each object. Before a call it points at itself, to show whether the call wrote it. */
static void *out;

static DWORD count;

static D3DPRESENT_PARAMETERS pp;

static D3DCAPS9 caps;

static D3DDISPLAYMODE mode;

static D3DDISPLAYMODEEX mode_ex;

static D3DDISPLAYROTATION rotation;

static D3DGAMMARAMP ramp;

static D3DLOCKED_RECT locked;

static D3DPRESENTSTATS stats;

static D3DRASTER_STATUS raster;

static D3DSURFACE_DESC desc;

static D3DVIEWPORT9 viewport;

static RECT scissor;

static int failures;

static LONG WINAPI crashed(EXCEPTION_POINTERS *crash)
{
    printf("      FAILED  the process crashed with exception 0x%08lx\n", crash->ExceptionRecord->ExceptionCode);
    TerminateProcess(GetCurrentProcess(), 1);
    return EXCEPTION_EXECUTE_HANDLER;
}

static void start(void)
{
    setvbuf(stdout, NULL, _IONBF, 0);
    SetUnhandledExceptionFilter(crashed);
}

static int finish(void)
{
    Sleep(300); /* A runtime's worker thread may yet crash. */
    printf("%d of the expectations failed\n", failures);
    return failures != 0;
}

static void step(int line, const char *text)
{
    printf("%4d  %s\n", line, text);
}

static void expect(BOOL holds, const char *what, const char *expected, DWORD actual)
{
    printf("      %s  %s: expected %s, actual 0x%08lx\n", holds ? "ok    " : "FAILED", what, expected, actual);
    failures += !holds;
}

static void need(void *object)
{
    if (!object) {
        printf("      FAILED  the object is NULL, as the call that makes it failed\n");
        exit(1);
    }
}

static BOOL same(void *one, void *other)
{
    return one == other;
}

static float from_bits(DWORD bits)
{
    float value;
    memcpy(&value, &bits, sizeof value);
    return value;
}

static D3DDISPLAYMODEEX *blank_mode(BOOL zero_size)
{
    mode_ex.Size = zero_size ? 0 : sizeof mode_ex;
    return &mode_ex;
}

static D3DDISPLAYMODEFILTER *filter(D3DFORMAT format, D3DSCANLINEORDERING ordering)
{
    static D3DDISPLAYMODEFILTER wanted;
    wanted = (D3DDISPLAYMODEFILTER){sizeof wanted, format, ordering};
    return &wanted;
}

static RGNDATA *region(BOOL has_header, DWORD length, const RECT *rects)
{
    RGNDATA *data = calloc(1, sizeof *data + length * sizeof *rects);
    data->rdh.dwSize = has_header ? sizeof data->rdh : 0;
    data->rdh.iType = has_header ? RDH_RECTANGLES : 0;
    data->rdh.nCount = length;
    data->rdh.nRgnSize = length * sizeof *rects;
    for (DWORD i = 0; i < length; i++)
        UnionRect(&data->rdh.rcBound, &data->rdh.rcBound, &rects[i]);
    memcpy((char *)data + sizeof data->rdh, rects, length * sizeof *rects);
    return data;
}

static HRESULT draw(IDirect3DDevice9 *device)
{
    static const float triangle[3][4] = {{0, 0, 0.5f, 1}, {16, 0, 0.5f, 1}, {0, 16, 0.5f, 1}};
    device->lpVtbl->SetFVF(device, D3DFVF_XYZRHW);
    return device->lpVtbl->DrawPrimitiveUP(device, D3DPT_TRIANGLELIST, 1, triangle, sizeof triangle[0]);
}

static HRESULT pump(void)
{
    MSG message;
    Sleep(20);
    while (PeekMessageA(&message, NULL, 0, 0, PM_REMOVE))
        DispatchMessageA(&message);
    return D3D_OK;
}

static HWND make_window(DWORD style, int x, int y, int width, int height)
{
    WNDCLASSA kind = {.lpfnWndProc = DefWindowProcA, .lpszClassName = "flipcheck"};
    SetProcessDPIAware();
    RegisterClassA(&kind);
    return CreateWindowExA(style, "flipcheck", "", WS_POPUP | WS_VISIBLE, x, y, width, height, NULL, NULL, NULL, NULL);
}

/* Hides none, one or both halves of a window. */
static void cover(HWND window, int halves)
{
    RECT at;
    GetWindowRect(window, &at);
    DestroyWindow(GetPropA(window, "cover"));
    SetPropA(window, "cover", make_window(WS_EX_TOPMOST | WS_EX_NOACTIVATE, at.left, at.top,
                                          (at.right - at.left) * halves / 2, at.bottom - at.top));
}

static HWND last_active;

static void lose_focus(void)
{
    last_active = GetActiveWindow() ? GetActiveWindow() : last_active;
    SetForegroundWindow(GetDesktopWindow());
}

static void gain_focus(void)
{
    ShowWindow(last_active, SW_RESTORE);
    SetForegroundWindow(last_active);
}

static void change_mode(const D3DDISPLAYMODEEX *to)
{
    DEVMODEA wanted = {.dmSize = sizeof wanted, .dmFields = DM_PELSWIDTH | DM_PELSHEIGHT | DM_BITSPERPEL};
    wanted.dmPelsWidth = to->Width;
    wanted.dmPelsHeight = to->Height;
    wanted.dmBitsPerPel = to->Format == D3DFMT_R5G6B5 ? 16 : 32;
    ChangeDisplaySettingsA(&wanted, CDS_FULLSCREEN);
}

struct surface_state { IDirect3DSurface9 *surface; D3DLOCKED_RECT lock; RECT area; D3DSURFACE_DESC about; HDC dc; };
static struct surface_state *state_of(IDirect3DSurface9 *surface)
{
    static struct surface_state states[4096];
    int i = 0;
    while (i < 4095 && states[i].surface && states[i].surface != surface)
        i++;
    states[i].surface = surface;
    return &states[i];
}

static HRESULT lock_rect(IDirect3DSurface9 *surface, const RECT *area, DWORD flags)
{
    struct surface_state *state = state_of(surface);
    HRESULT result;
    locked.pBits = &locked;
    result = surface->lpVtbl->LockRect(surface, &locked, area, flags);
    if (SUCCEEDED(result)) {
        surface->lpVtbl->GetDesc(surface, &state->about);
        state->lock = locked;
        state->area = area ? *area : (RECT){0, 0, state->about.Width, state->about.Height};
    }
    return result;
}

static HRESULT unlock_rect(IDirect3DSurface9 *surface)
{
    state_of(surface)->lock.pBits = NULL;
    return surface->lpVtbl->UnlockRect(surface);
}

static int pixel_bytes(DWORD format)
{
    switch (format) {
    case D3DFMT_S8_LOCKABLE: case MAKEFOURCC('N', 'V', '1', '2'):
        return 1;
    case D3DFMT_R5G6B5: case D3DFMT_X1R5G5B5: case D3DFMT_A1R5G5B5: case D3DFMT_D16_LOCKABLE:
    case D3DFMT_D16: case D3DFMT_D15S1: case D3DFMT_YUY2: case D3DFMT_UYVY:
        return 2;
    default:
        return 4;
    }
}

static BOOL is_mapped(const struct surface_state *state)
{
    const RECT *area = &state->area;
    return state->lock.pBits && !IsRectEmpty(area) && area->left >= 0 && area->top >= 0
        && (UINT)area->right <= state->about.Width && (UINT)area->bottom <= state->about.Height;
}

/* Fills the locked rectangle: with a word ('w'), with noise from a seed ('n'), or with so many bytes ('b'). */
static HRESULT write_locked(IDirect3DSurface9 *surface, char pattern, DWORD number, const BYTE *bytes)
{
    const struct surface_state *state = state_of(surface);
    DWORD format = state->about.Format, planar = format == MAKEFOURCC('N', 'V', '1', '2');
    DWORD width = state->area.right - state->area.left, height = state->area.bottom - state->area.top;
    DWORD length = (width + (planar || format == D3DFMT_YUY2 || format == D3DFMT_UYVY) * (width & 1)) * pixel_bytes(format);
    if (!is_mapped(state))
        return D3DERR_INVALIDCALL;
    for (DWORD y = 0; y < height + planar * (height + 1) / 2; y++) {
        DWORD row = y < height ? y : y + state->about.Height - state->area.bottom + state->area.top / 2;
        for (DWORD x = 0; x < length; x++) {
            DWORD noise = x / 4 * 0x9E3779B1 ^ y * 0x85EBCA6B ^ number * 0xC2B2AE35;
            noise = (noise ^ noise >> 15 ^ 0x5BD1E995) * 0x2C1B3C6D;
            noise = (noise ^ noise >> 13) * 0x297A2D39;
            noise = noise << 11 | noise >> 21;
            ((BYTE *)state->lock.pBits)[row * state->lock.Pitch + x] =
                pattern == 'b' ? bytes[(y * length + x) % number] : (BYTE)((pattern == 'n' ? noise : number) >> x % 4 * 8);
        }
    }
    return D3D_OK;
}

/* The pixels last read, and the window that they were read from, if any. */
struct pixels { DWORD *bits; LONG width, height; D3DFORMAT format; HWND window; };
static struct pixels picture;

static void new_picture(const RECT *area, D3DFORMAT format, HWND window)
{
    LONG width = area->right - area->left, height = area->bottom - area->top;
    free(picture.bits);
    picture = (struct pixels){calloc((size_t)width * height + 1, 4), width, height, format, window};
}

static HRESULT read_locked(IDirect3DSurface9 *surface)
{
    const struct surface_state *state = state_of(surface);
    int size = pixel_bytes(state->about.Format);
    if (!is_mapped(state))
        return D3DERR_INVALIDCALL;
    new_picture(&state->area, state->about.Format, NULL);
    for (LONG y = 0; y < picture.height; y++)
        for (LONG x = 0; x < picture.width; x++)
            memcpy(&picture.bits[y * picture.width + x], (BYTE *)state->lock.pBits + y * state->lock.Pitch + x * size, size);
    return D3D_OK;
}

/* Reads a surface by a lock: of itself or, for a render target, of a resolved copy in system memory. */
static HRESULT read_surface(IDirect3DSurface9 *surface)
{
    IDirect3DSurface9 *resolved = NULL, *copy = NULL;
    IDirect3DDevice9 *device;
    D3DSURFACE_DESC about;
    HRESULT result = D3D_OK;
    need(surface);
    surface->lpVtbl->GetDesc(surface, &about);
    surface->lpVtbl->GetDevice(surface, &device);
    if (about.MultiSampleType && SUCCEEDED(device->lpVtbl->CreateRenderTarget(device, about.Width, about.Height, about.Format, 0, 0, FALSE, &resolved, NULL))) {
        result = device->lpVtbl->StretchRect(device, surface, NULL, resolved, NULL, D3DTEXF_NONE);
        surface = resolved;
    }
    if (about.Usage & D3DUSAGE_RENDERTARGET && SUCCEEDED(device->lpVtbl->CreateOffscreenPlainSurface(device, about.Width, about.Height, about.Format, D3DPOOL_SYSTEMMEM, &copy, NULL))) {
        result = FAILED(result) ? result : device->lpVtbl->GetRenderTargetData(device, surface, copy);
        surface = copy;
    }
    if (SUCCEEDED(result) && SUCCEEDED(result = lock_rect(surface, NULL, D3DLOCK_READONLY))) {
        read_locked(surface);
        unlock_rect(surface);
    }
    if (copy)
        copy->lpVtbl->Release(copy);
    if (resolved)
        resolved->lpVtbl->Release(resolved);
    device->lpVtbl->Release(device);
    return result;
}

/* Reads through the screen's DC, as a window's own misses what Direct3D shows. */
static HRESULT read_screen(HWND window)
{
    RECT at;
    if (!GetWindowRect(window, &at))
        return E_INVALIDARG;
    Sleep(200);
    new_picture(&at, D3DFMT_X8R8G8B8, window);
    BITMAPINFO info = {.bmiHeader = {.biSize = sizeof info.bmiHeader, picture.width, -picture.height, 1, 32}};
    HDC screen = GetDC(NULL), memory = CreateCompatibleDC(NULL);
    void *bits;
    HBITMAP bitmap = CreateDIBSection(NULL, &info, DIB_RGB_COLORS, &bits, NULL, 0);
    SelectObject(memory, bitmap);
    if (bitmap && BitBlt(memory, 0, 0, picture.width, picture.height, screen, at.left, at.top, SRCCOPY) && GdiFlush())
        memcpy(picture.bits, bits, (size_t)picture.width * picture.height * 4);
    DeleteDC(memory);
    DeleteObject(bitmap);
    ReleaseDC(NULL, screen);
    return D3D_OK;
}

/* Whether a stored pixel is a rounding of a colour of 3 or 4 channels or, with 0, has exactly these bits. */
static BOOL is_color(DWORD bits, DWORD channels, DWORD color, int within)
{
    static const int layouts[][5] = { /* The format, then the bits of blue, green, red and alpha. */
        {D3DFMT_X8R8G8B8, 8, 8, 8, 0}, {D3DFMT_A8R8G8B8, 8, 8, 8, 8}, {D3DFMT_R5G6B5, 5, 6, 5, 0},
        {D3DFMT_X1R5G5B5, 5, 5, 5, 0}, {D3DFMT_A1R5G5B5, 5, 5, 5, 1}, {D3DFMT_A2R10G10B10, 10, 10, 10, 2}};
    for (int i = 0; channels && i < 6; i++) {
        if (layouts[i][0] != (int)picture.format)
            continue;
        for (DWORD c = 1; c <= channels; bits >>= layouts[i][c++], color >>= 8) {
            int most = (1 << layouts[i][c]) - 1, stored = bits & most, wanted = color & 255;
            if (most && abs(stored * 255 - wanted * most) >= within * most + 255)
                return FALSE;
        }
        return TRUE;
    }
    return !channels && bits == color;
}

/* The index of the first pixel of an area that is not as expected, or -1. */
static LONG first_wrong(RECT area, BOOL equal, int within, int length, const DWORD *colors)
{
    for (LONG y = area.top; y < area.bottom; y++)
        for (LONG x = area.left; x < area.right; x++) {
            BOOL found = FALSE;
            for (int i = 0; i < length; i++)
                found |= is_color(picture.bits[y * picture.width + x], colors[2 * i], colors[2 * i + 1], within);
            if (found != equal)
                return y * picture.width + x;
        }
    return -1;
}

/* Every pixel of the area must be one of the colours, or none. Each colour follows its number of channels. */
static void expect_pixels(const RECT *part, BOOL equal, int within, int length, const DWORD *colors)
{
    RECT whole = {0, 0, picture.width, picture.height}, area = part ? *part : whole, inside;
    char what[40], expected[40];
    if (FAILED(hr) || !IntersectRect(&inside, &area, &whole) || !EqualRect(&inside, &area)) {
        expect(FALSE, "reading", "a picture that holds the area", hr);
        return;
    }
    LONG wrong = first_wrong(area, equal, within, length, colors);
    for (int tries = 0; wrong >= 0 && picture.window && tries < 5; tries++) { /* A present takes its time. */
        read_screen(picture.window);
        wrong = picture.width == whole.right && picture.height == whole.bottom ? first_wrong(area, equal, within, length, colors) : 0;
    }
    LONG shown = wrong >= 0 ? wrong : area.top * picture.width + area.left;
    snprintf(what, sizeof what, "pixel (%ld, %ld)", shown % whole.right, shown / whole.right);
    snprintf(expected, sizeof expected, "%s0x%08lx%s", equal ? "" : "not ", colors[1], length > 1 ? " or the like" : "");
    expect(wrong < 0, what, expected, picture.bits[shown]);
}

//! Real windows on an X server of the test's own, whose pixels can be read.

use std::io::{BufRead, BufReader};
use std::num::NonZeroU32;
use std::process::{Child, Command, Stdio};
use std::ptr::NonNull;
use std::sync::Arc;

use flipcheck_api::{Format, Image, Size, testing};
use raw_window_handle::{
    DisplayHandle, HandleError, HasDisplayHandle, HasWindowHandle, WindowHandle, XcbDisplayHandle, XcbWindowHandle,
};
use x11rb::connection::Connection;
use x11rb::protocol::xproto::{ConfigureWindowAux, ConnectionExt, ImageFormat, WindowClass};
use x11rb::xcb_ffi::XCBConnection;

/// A window at the top left of its own server, which ends when the connection does.
pub(crate) struct TestWindow {
    connection: XCBConnection,
    id: u32,
    _server: Server,
}

struct Server(Child);

impl Drop for Server {
    fn drop(&mut self) {
        let _ = self.0.wait();
    }
}

impl TestWindow {
    /// None, as a skipped test, without Xvfb.
    pub(crate) fn open(size: Size) -> Option<Arc<Self>> {
        let arguments = "-displayfd 1 -terminate -nolisten tcp -screen 0 1920x1080x24".split(' ');
        let Ok(mut server) = Command::new("Xvfb").args(arguments).stdout(Stdio::piped()).stderr(Stdio::null()).spawn()
        else {
            testing::skip("Xvfb (`apt install xvfb`)");
            return None;
        };
        let number = BufReader::new(server.stdout.take().unwrap()).lines().next().unwrap().unwrap();
        let (connection, _) =
            XCBConnection::connect(Some(&std::ffi::CString::new(format!(":{number}")).unwrap())).unwrap();
        let (id, root) = (connection.generate_id().unwrap(), connection.setup().roots[0].root);
        let (width, height, class) = (size.width as u16, size.height as u16, WindowClass::INPUT_OUTPUT);
        connection.create_window(0, id, root, 0, 0, width, height, 0, class, 0, &Default::default()).unwrap();
        let window = Self { connection, id, _server: Server(server) };
        window.set_visible(true);
        Some(Arc::new(window))
    }

    pub(crate) fn resize(&self, size: Size) {
        let change = ConfigureWindowAux::new().width(size.width).height(size.height);
        self.connection.configure_window(self.id, &change).unwrap().check().unwrap();
    }

    /// Unmapping is how X minimises.
    pub(crate) fn set_visible(&self, visible: bool) {
        let request = if visible { self.connection.map_window(self.id) } else { self.connection.unmap_window(self.id) };
        request.unwrap().check().unwrap();
    }

    pub(crate) fn destroy(&self) {
        self.connection.destroy_window(self.id).unwrap().check().unwrap();
    }

    /// What the server has in the window.
    pub(crate) fn pixels(&self) -> Image {
        let geometry = self.connection.get_geometry(self.id).unwrap().reply().unwrap();
        let request =
            self.connection.get_image(ImageFormat::Z_PIXMAP, self.id, 0, 0, geometry.width, geometry.height, !0);
        let size = Size::new(geometry.width.into(), geometry.height.into());
        Image { size, format: Format::X8R8G8B8, bytes: request.unwrap().reply().unwrap().data }
    }
}

impl HasDisplayHandle for TestWindow {
    fn display_handle(&self) -> Result<DisplayHandle<'_>, HandleError> {
        let handle = XcbDisplayHandle::new(NonNull::new(self.connection.get_raw_xcb_connection()), 0);
        // SAFETY: the connection lives as long as `self`.
        Ok(unsafe { DisplayHandle::borrow_raw(handle.into()) })
    }
}

impl HasWindowHandle for TestWindow {
    fn window_handle(&self) -> Result<WindowHandle<'_>, HandleError> {
        let handle = XcbWindowHandle::new(NonZeroU32::new(self.id).unwrap());
        // SAFETY: an X window is named by a number, which cannot dangle.
        Ok(unsafe { WindowHandle::borrow_raw(handle.into()) })
    }
}
